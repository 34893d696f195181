#include "binary/line_table.h"

#include <utility>

#include "base/cuda_headers.h"
#include "base/inlined_calls.h"
#include "base/paths.h"

namespace wg::binary {
namespace {

enum LineOpcode : uint8_t {
  extended = 0,
  copy = 1,
  advance_pc = 2,
  advance_line = 3,
  set_file = 4,
  const_add_pc = 8,
  fixed_advance_pc = 9,
};

enum ExtendedLineOpcode : uint8_t {
  end_sequence = 1,
  set_address = 2,
  inlined_call = 0x90,  // NVIDIA's own: the rows that follow were inlined at an earlier row of the sequence.
};

struct DwarfCursor {
  Bytes bytes;
  uint64_t position;

  template <class Value>
  Value fixed() {
    return read<Value>(bytes, std::exchange(position, position + sizeof(Value)));
  }

  uint64_t leb128(bool is_signed = false) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << shift;
      if ((byte & 0x80) != 0) continue;
      const bool negative = is_signed && (byte & 0x40) != 0 && shift < 57;
      return negative ? value | ~uint64_t{0} << (shift + 7) : value;
    }
    throw Malformed("a number in its line table is too long");
  }

  std::string_view string() {
    const std::string_view text = string_at(bytes, position);
    position += text.size() + 1;
    return text;
  }
};

}  // namespace

// Runs the line programs of DWARF 2 to 4.
class LineTable::Program {
 public:
  // Reads only the headers.
  explicit Program(LineTable& table) : table_(table), reads_rows_(false) {}

  Program(LineTable& table, const ElfFile& cubin, const std::string& section, const std::vector<Symbol>& symbols)
      : table_(table) {
    read_relocations(cubin.section(".rel" + section), 16, symbols);
    read_relocations(cubin.section(".rela" + section), 24, symbols);
  }

  void run(Bytes section) {
    for (uint64_t start = 0; start < section.size();) {
      const uint64_t end = start + sizeof(uint32_t) + read<uint32_t>(section, start);
      cursor_ = {slice(section, 0, end), start + sizeof(uint32_t)};
      read_header();
      while (reads_rows_ && cursor_.position < end) step();
      start = end;
    }
  }

 private:
  struct Sequence {
    Address address{};
    uint64_t file = 1;
    uint32_t line = 1;
    uint64_t inlined_at = 0;  // Counts rows from 1.
    std::vector<Place> rows;
  };

  // Every function has a section of its own and starts at 0: only its relocation tells which one a sequence is for.
  void read_relocations(const Section* section, size_t entry_bytes, const std::vector<Symbol>& symbols) {
    for (size_t entry = 0; section != nullptr && entry < section->content.size(); entry += entry_bytes) {
      const auto symbol = read<uint32_t>(section->content, entry + 12);
      if (symbol >= symbols.size()) throw Malformed("a relocation names no symbol");
      const uint64_t addend = entry_bytes == 24 ? read<uint64_t>(section->content, entry + 16) : 0;
      relocations_[read<uint64_t>(section->content, entry)] = {symbols[symbol].section, symbols[symbol].value + addend};
    }
  }

  void read_header() {
    const auto version = cursor_.fixed<uint16_t>();
    if (version < 2 || version > 4) throw Malformed("its line table has DWARF version " + std::to_string(version));
    const auto header_bytes = cursor_.fixed<uint32_t>();
    const uint64_t program_start = cursor_.position + header_bytes;
    instruction_bytes_ = cursor_.fixed<uint8_t>();
    cursor_.position += version == 4 ? 2 : 1;
    line_base_ = cursor_.fixed<int8_t>();  // NOLINT(bugprone-signed-char-misuse): it is signed
    line_range_ = cursor_.fixed<uint8_t>();
    opcode_base_ = cursor_.fixed<uint8_t>();
    if (line_range_ == 0 || opcode_base_ == 0) throw Malformed("its line table has a bad header");
    argument_counts_ = slice(cursor_.bytes, cursor_.position, opcode_base_ - 1);
    cursor_.position += argument_counts_.size();
    read_files();
    cursor_.position = program_start;
    sequence_ = {};
  }

  void read_files() {
    std::vector<std::string_view> folders(1);
    for (auto folder = cursor_.string(); !folder.empty(); folder = cursor_.string()) folders.push_back(folder);
    first_file_ = table_.files_.size();
    for (auto name = cursor_.string(); !name.empty(); name = cursor_.string()) {
      const uint64_t folder = cursor_.leb128();
      const std::string path =
          base::tidy_source_path(base::joined_path(folder < folders.size() ? folders[folder] : "", name));
      const uint64_t modified = cursor_.leb128();
      table_.files_.push_back({path, modified, cursor_.leb128()});
      is_header_.push_back(base::is_cuda_header(path));
    }
    // The table of PTX lines names no file.
    has_files_ = table_.files_.size() > first_file_;
    if (has_files_) return;
    table_.files_.emplace_back();
    is_header_.push_back(false);
  }

  void step() {
    const auto opcode = cursor_.fixed<uint8_t>();
    if (opcode >= opcode_base_) {
      advance((opcode - opcode_base_) / line_range_);
      sequence_.line += line_base_ + (opcode - opcode_base_) % line_range_;
      add_row();
      return;
    }
    switch (opcode) {
      case extended: step_extended(); break;
      case copy: add_row(); break;
      case advance_pc: advance(cursor_.leb128()); break;
      case advance_line: sequence_.line += cursor_.leb128(true); break;
      case set_file: sequence_.file = cursor_.leb128(); break;
      case const_add_pc: advance((255 - opcode_base_) / line_range_); break;
      case fixed_advance_pc: sequence_.address.offset += cursor_.fixed<uint16_t>(); break;
      default:
        for (auto left = read<uint8_t>(argument_counts_, opcode - 1); left > 0; --left) cursor_.leb128();
    }
  }

  void step_extended() {
    const uint64_t size = cursor_.leb128();
    const uint64_t end = cursor_.position + slice(cursor_.bytes, cursor_.position, size).size();
    const auto opcode = cursor_.fixed<uint8_t>();
    if (opcode == end_sequence) {
      table_.places_.try_emplace(sequence_.address, Place{});
      sequence_ = {};
    } else if (opcode == set_address) {
      sequence_.address = relocations_[cursor_.position];
      sequence_.address.offset += cursor_.fixed<uint64_t>();
    } else if (opcode == inlined_call) {
      sequence_.inlined_at = cursor_.leb128();
    }
    cursor_.position = end;
  }

  void advance(uint64_t instructions) { sequence_.address.offset += instructions * instruction_bytes_; }

  void add_row() {
    if (!has_files_) sequence_.file = 1;
    Place place{first_file_ + sequence_.file - 1, sequence_.line};
    if (sequence_.file == 0 || place.file >= table_.files_.size()) {
      place = {};
    } else if (sequence_.inlined_at - 1 < sequence_.rows.size()) {
      const Place& caller = sequence_.rows[sequence_.inlined_at - 1];
      if (!is_header_[caller.file])
        place = is_header_[place.file] ? caller : Place{place.file, place.line, calls_through(caller)};
    }
    sequence_.rows.push_back(place);
    table_.places_[sequence_.address] = place;
  }

  uint32_t calls_through(const Place& caller) {
    std::vector<std::string>& all = table_.calls_;
    const auto [entry, is_new] = known_calls_.try_emplace({caller.file, caller.line, caller.calls}, all.size());
    if (is_new) all.push_back(base::with_inner_call(table_.files_[caller.file].path, caller.line, all[caller.calls]));
    return entry->second;
  }

  LineTable& table_;
  std::map<std::tuple<size_t, uint32_t, uint32_t>, uint32_t> known_calls_;
  std::map<uint64_t, Address> relocations_;
  std::vector<bool> is_header_;
  DwarfCursor cursor_{};
  uint8_t instruction_bytes_ = 1;
  int line_base_ = 0;
  int line_range_ = 1;
  int opcode_base_ = 1;
  Bytes argument_counts_;
  size_t first_file_ = 0;
  bool has_files_ = false;
  bool reads_rows_ = true;
  Sequence sequence_;
};

std::vector<CompiledFile> LineTable::files_of(const ElfFile& cubin) {
  LineTable table;
  if (const Section* lines = cubin.section(".debug_line")) Program(table).run(lines->content);
  return std::move(table.files_);
}

LineTable::LineTable(const ElfFile& cubin, const std::string& section) {
  const Section* lines = cubin.section(section);
  if (lines == nullptr) return;
  const std::vector<Symbol> symbols = cubin.symbols();
  for (const Symbol& symbol : symbols) {
    if (symbol.is_function && symbol.section != 0)
      functions_.emplace(symbol.name, Address{symbol.section, symbol.value});
  }
  Program(*this, cubin, section, symbols).run(lines->content);
}

std::optional<SourceLine> LineTable::find(std::string_view function, uint64_t offset) const {
  const auto start = functions_.find(function);
  if (start == functions_.end()) return std::nullopt;
  return line_at({start->second.section, start->second.offset + offset});
}

std::vector<LineTable::JoinedRow> LineTable::join(const LineTable& other) const {
  std::vector<JoinedRow> rows;
  for (const auto& [address, place] : places_) {
    // The rows of a function that the linker dropped are left in no section.
    if (address.section == 0 || place.line == 0) continue;
    if (const auto line = other.line_at(address)) {
      rows.push_back({{files_[place.file].path, place.line}, *line, other.places_.contains(address)});
    }
  }
  return rows;
}

std::optional<SourceLine> LineTable::line_at(Address address) const {
  const auto after = places_.upper_bound(address);
  if (after == places_.begin()) return std::nullopt;
  const auto& [start, place] = *std::prev(after);
  if (start.section != address.section || place.line == 0) return std::nullopt;
  return SourceLine{files_[place.file].path, place.line, calls_[place.calls]};
}

}  // namespace wg::binary
