#include "import/nsys/container.h"

#include <lz4.h>

#include <cstring>
#include <filesystem>
#include <protozero/varint.hpp>

#include "base/format.h"
#include "import/message.h"

namespace wg::import {
namespace {

constexpr std::string_view nsys_trailer = "U3w[END]";
constexpr std::string_view frames_signature = "QDTEXT00";
constexpr uint64_t longest_frame = uint64_t{1} << 30;
constexpr uint64_t most_lz4_ratio = 255;
constexpr int most_failures = 1000;

// Takes it off the front of `bytes`.
uint64_t take_varint(std::string_view& bytes) try {
  const char* next = bytes.data();
  const uint64_t value = protozero::decode_varint(&next, bytes.data() + bytes.size());
  bytes.remove_prefix(next - bytes.data());
  return value;
} catch (const protozero::exception&) {
  throw Unreadable("a block's length is corrupt");
}

}  // namespace

NsysContainer::NsysContainer(const std::string& path, Sink& sink) : sink_(sink), file_(path, std::ios::binary) {
  read_contents(std::filesystem::file_size(path));
  const Extent frames = sections_["Raw Sampling Data"];
  read_at(frames.start, std::min<uint64_t>(frames.end - frames.start, frames_signature.size()), stored_);
  const bool has_frames = stored_ == frames_signature;
  const std::string index = section("Sampling Data Offsets");
  const Message offsets(index);
  const std::string_view compression = offsets.bytes(1);
  is_packed_ = compression == "lz4";
  if (!has_frames || !offsets.integer(2) || (!is_packed_ && !compression.empty() && compression != "none")) {
    throw Unreadable(
        "it is a report of Nsight Systems in a layout that is not known. Open the file that nsys export --type sqlite "
        "writes");
  }
  const uint64_t first = frames.start + frames_signature.size();
  const auto at = [&](Maybe offset) { return first + std::min<uint64_t>(offset.value_or(-1), frames.end - first); };
  events_ = {first, at(offsets.integer(2))};
  tail_ = {events_.end, std::max(events_.end, at(offsets.integer(3)))};
}

void NsysContainer::read_contents(uint64_t file_bytes) {
  uint64_t start = 0;
  const uint64_t end = file_bytes - std::min<uint64_t>(file_bytes, sizeof start + nsys_trailer.size());
  read_at(end, file_bytes - end, stored_);
  if (end == 0 || !stored_.ends_with(nsys_trailer)) {
    throw Unreadable(
        "it is a report of Nsight Systems that is cut short, and the names of all its events stood at its end");
  }
  std::memcpy(&start, stored_.data(), sizeof start);
  if (start > end) throw Unreadable("its table of contents is corrupt");
  read_at(start, end - start, stored_);
  for (const std::string_view bytes : Message(stored_).all(1)) {
    const Message entry(bytes);
    const uint64_t offset = entry.integer(2).value_or(0), size = entry.integer(3).value_or(0);
    if (offset > start || size > start - offset) throw Unreadable("its table of contents is corrupt");
    sections_[std::string(entry.bytes(1))] = {offset, offset + size};
  }
}

void NsysContainer::read_at(uint64_t offset, uint64_t size, std::string& bytes) {
  if (size > longest_frame) throw Unreadable("a block has over 1 GiB");
  bytes.resize(size);
  if (!file_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw Unreadable(format("it cannot be read at byte {}", offset));
  }
}

std::string NsysContainer::section(std::string_view name) {
  std::string bytes;
  const Extent extent = base::value_at(sections_, name).value_or(Extent());
  read_at(extent.start, extent.end - extent.start, bytes);
  return bytes;
}

uint64_t NsysContainer::take_length(Extent& within) {
  read_at(within.start, std::min<uint64_t>(within.end - within.start, protozero::max_varint_length), stored_);
  std::string_view rest = stored_;
  const uint64_t length = take_varint(rest);
  within.start += stored_.size() - rest.size();
  return length;
}

// A plain frame is a length and a message. A packed one is two lengths and an LZ4 block, which holds a plain frame.
std::string_view NsysContainer::take_frame(Extent& within, bool is_packed) {
  // After a wrong length, there is no finding the next frame.
  Extent rest = within;
  within.start = within.end;
  const uint64_t size = take_length(rest);
  const uint64_t unpacked_size = is_packed ? take_length(rest) : size;
  if (size > rest.end - rest.start || unpacked_size > most_lz4_ratio * size) {
    throw Unreadable(format("a block's length is corrupt at byte {}", rest.start));
  }
  within.start = rest.start + size;
  read_at(rest.start, size, stored_);
  if (!is_packed) return stored_;
  if (unpacked_size > longest_frame) throw Unreadable("a block has over 1 GiB");
  unpacked_.resize(unpacked_size);
  const int got =
      LZ4_decompress_safe(stored_.data(), unpacked_.data(), static_cast<int>(size), static_cast<int>(unpacked_size));
  std::string_view message = unpacked_;
  if (got == static_cast<int>(unpacked_size)) {
    const uint64_t length = take_varint(message);
    if (length == message.size()) return message;
  }
  throw Unreadable(format("the block at byte {} is corrupt", rest.start));
}

std::string NsysContainer::session() {
  std::string message(take_frame(events_, false));
  take_frame(events_, false);
  return message;
}

void NsysContainer::visit_strings(const Visit& visit) {
  for_each_field(take_frame(tail_, is_packed_), 1, visit);
  // It is by far the largest frame.
  std::string().swap(stored_);
  std::string().swap(unpacked_);
}

void NsysContainer::visit_descriptions(const Visit& visit) { visit_frames(tail_, false, visit); }

void NsysContainer::visit_events(const Visit& visit) {
  visit_frames(events_, is_packed_, [&](std::string_view batch) {
    sink_.on_progress(static_cast<double>(events_.start) / static_cast<double>(events_.end + 1));
    for_each_field(batch, 1, visit);
  });
}

void NsysContainer::visit_frames(Extent& within, bool are_packed, const Visit& visit) {
  for (int failures = 0; within.start < within.end && failures < most_failures;) {
    try {
      visit(take_frame(within, are_packed));
    } catch (const Unreadable& error) {
      sink_.note_damage(error.what());
      ++failures;
    }
  }
}

}  // namespace wg::import
