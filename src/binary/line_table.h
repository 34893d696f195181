// From machine code to source lines, by a cubin's DWARF line table.
//
// CUPTI has a call for this, but it gives only the innermost line, which for an atomic or a shuffle is in CUDA's
// headers.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/elf_file.h"

namespace wg::binary {

struct SourceLine {
  std::string_view file;  // Valid as long as the table.
  uint32_t line;
  std::string_view calls;  // Through which it was inlined, as base/inlined_calls.h writes them.
};

// A source file as the compiler found it. Zeros where it did not.
struct CompiledFile {
  std::string path;
  uint64_t modified = 0;  // In seconds since 1970.
  uint64_t bytes = 0;
};

class LineTable {
 public:
  // The files that a cubin's table names, without the cost of reading its rows. Throws Malformed.
  static std::vector<CompiledFile> files_of(const ElfFile& cubin);

  // Empty for a cubin built without -lineinfo. Throws Malformed.
  explicit LineTable(const ElfFile& cubin, const std::string& section = ".debug_line");

  // For the instruction `offset` bytes into a function: the innermost line outside CUDA's headers, or else its own.
  std::optional<SourceLine> find(std::string_view function, uint64_t offset) const;

  struct JoinedRow {
    SourceLine own;
    SourceLine other;
    bool start_together;
  };

  // Each row, by address, with the line that another table of the same cubin has there.
  std::vector<JoinedRow> join(const LineTable& other) const;

 private:
  struct Place {
    size_t file;
    uint32_t line;       // 0 where the code has no line.
    uint32_t calls = 0;  // An index of calls_.
  };
  struct Address {
    uint16_t section;
    uint64_t offset;

    friend auto operator<=>(const Address&, const Address&) = default;
  };
  class Program;

  LineTable() = default;
  std::optional<SourceLine> line_at(Address address) const;

  std::vector<CompiledFile> files_;
  std::vector<std::string> calls_{""};
  std::map<std::string, Address, std::less<>> functions_;
  std::map<Address, Place> places_;  // Each holds until the next.
};

}  // namespace wg::binary
