#include "sim/count/footprint.h"

namespace wg::sim {
namespace {

// `sectors` has a bit for each from `start`. If they are scattered, one span covers them all.
void append_sectors(std::vector<AddressSpan>& spans, uint64_t start, uint64_t sectors) {
  constexpr int most_runs = 4;
  const auto append = [&](uint32_t first, uint32_t end) {
    const AddressSpan span{start + uint64_t{first} * sector_bytes, start + uint64_t{end} * sector_bytes};
    if (!spans.empty() && spans.back().end == span.begin) {
      spans.back().end = span.end;
    } else {
      spans.push_back(span);
    }
  };
  if (sectors == UINT64_MAX || std::popcount(sectors & ~(sectors << 1)) > most_runs)
    return append(std::countr_zero(sectors), std::bit_width(sectors));
  while (sectors != 0) {
    const uint32_t first = std::countr_zero(sectors);
    append(first, first + std::countr_one(sectors >> first));
    sectors &= sectors + (uint64_t{1} << first);
  }
}

}  // namespace

void Footprint::touch_line_by_line(uint64_t line, uint64_t sectors) {
  for (; sectors != 0; sectors >>= line_sectors, ++line) {
    std::unique_ptr<Page>& page = pages_[line * line_sectors / page_sectors];
    if (!page) page = std::make_unique<Page>();
    try_touch(line, sectors & lowest_bits(line_sectors));
  }
}

void Footprint::touch_bytes(uint64_t begin, uint64_t end) {
  const uint64_t first = begin / sector_bytes, last = (end - 1) / sector_bytes;
  for (uint64_t word = first / 64; word <= last / 64; ++word) {
    const uint64_t from_first = word == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX,
                   to_last = word == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX;
    touch(word * 64 / line_sectors, from_first & to_last);
  }
}

bool Footprint::has_all(uint64_t first_sector, uint64_t last_sector, TouchedRun& known) const {
  if (first_sector < known.begin || first_sector > known.end) known = {first_sector, first_sector};
  while (known.end <= last_sector) {
    const Page* page = pages_[known.end / page_sectors].get();
    const int more = page ? std::countr_one((*page)[known.end % page_sectors / 64] >> known.end % 64) : 0;
    if (more == 0) return false;
    known.end += more;
  }
  return true;
}

void Footprint::merge(const Footprint& other) {
  for (size_t i = 0; i < std::min(pages_.size(), other.pages_.size()); ++i) {
    if (!other.pages_[i]) continue;
    if (!pages_[i]) pages_[i] = std::make_unique<Page>();
    for (size_t word = 0; word < pages_[i]->size(); ++word) (*pages_[i])[word] |= (*other.pages_[i])[word];
  }
}

uint64_t Footprint::summarise(AllocationUse& use, std::vector<AddressSpan>& written_spans, const Footprint* loads,
                              const Footprint* stores, const Footprint* atomics, const Footprint* uncounted) {
  constexpr size_t chunk_words = chunk_bytes / sector_bytes / 64, page_chunks = Page().size() / chunk_words;
  static constexpr Page untouched{};
  const auto bytes_in = [](uint64_t bits) -> uint64_t {
    return sector_bytes * (bits == 0 ? 0 : bits == UINT64_MAX ? 64 : std::popcount(bits));
  };
  const uint64_t origin = use.allocation.address / line_bytes * line_bytes;
  uint64_t atomic_bytes = 0;
  for (size_t page = 0; page < pages_for(use.allocation.size); ++page) {
    bool is_touched = false;
    const auto page_of = [&](const Footprint* footprint) -> const Page& {
      if (!footprint || !footprint->pages_[page]) return untouched;
      is_touched = true;
      return *footprint->pages_[page];
    };
    const Page &loaded = page_of(loads), &stored = page_of(stores), &updated = page_of(atomics),
               &seen = page_of(uncounted);
    for (size_t chunk = 0; is_touched && chunk < page_chunks; ++chunk) {
      const uint64_t index = page * page_chunks + chunk;
      if (index * chunk_bytes >= use.allocation.size + line_bytes) break;
      uint64_t any_read = 0, any_written = 0;
      for (size_t word = chunk * chunk_words; word < (chunk + 1) * chunk_words; ++word) {
        const uint64_t read = loaded[word] | updated[word], written = stored[word] | updated[word];
        use.bytes_read += bytes_in(read);
        use.bytes_written += bytes_in(written);
        atomic_bytes += bytes_in(updated[word]);
        use.reads_what_it_writes |= ((read | seen[word]) & written) != 0;
        any_read |= read | seen[word];
        any_written |= written;
        if (written != 0)
          append_sectors(written_spans, origin + (page * page_sectors + word * 64) * sector_bytes, written);
      }
      if ((any_read | any_written) == 0 || index * chunk_bytes >= use.allocation.size) continue;
      use.chunks.push_back({static_cast<uint32_t>(index), any_read != 0, any_written != 0});
    }
  }
  return atomic_bytes;
}

}  // namespace wg::sim
