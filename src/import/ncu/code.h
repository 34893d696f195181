// The machine code that an Nsight Compute report holds, and its counts for each instruction.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "import/message.h"
#include "import/sink.h"

namespace wg::import {

// What a result says of its instructions, by their addresses.
struct NcuInstructions {
  int64_t module = 0;
  std::string_view kernel;
  std::optional<uint64_t> entry;  // The kernel's own address.
  std::map<uint64_t, MetricValues> counts;
  std::map<uint64_t, report::Disassembly> code;
};

class NcuCode {
 public:
  explicit NcuCode(Sink& sink);
  ~NcuCode();

  void add_module(const Message& module);

  // Returns the sums over all instructions.
  MetricValues add_sites(Id launch, const NcuInstructions& instructions);

 private:
  class CubinLines;

  const CubinLines* lines_of_module(int64_t module);

  Sink& sink_;
  report::Database scratch_{"", report::Database::Access::scratch};
  std::map<int64_t, std::map<uint64_t, std::string>> functions_;  // By module, then address.
  Maybe lines_module_;
  std::unique_ptr<CubinLines> lines_;
};

// Whether a metric's instances are counts for instructions.
bool counts_instructions(std::string_view metric);

}  // namespace wg::import
