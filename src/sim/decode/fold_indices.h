// Recognises array[index] where all lanes have one array, so that an access needs no row of whole addresses.
#pragma once

#include <map>

#include "sim/decode/ir.h"

namespace wg::sim {

class IndexFolder {
 public:
  struct Index {
    Value value;
    bool is_signed;
    uint64_t unit;  // The bytes from one index to the next.
    Value array = 0;
  };

  IndexFolder(const ir::Function& kernel, const std::vector<ir::Instruction>& hoisted);

  // It is told of each instruction of a segment in turn, and answers for the place after the last.
  void begin_segment() { writers_.clear(); }
  void pass(const ir::Instruction& instruction);
  std::optional<Index> fold(Value address) const;

 private:
  const ir::Instruction* source_of(Value value) const;
  std::optional<uint64_t> constant_of(Value value) const;
  std::optional<Index> index_of(Value distance) const;

  const ir::Function& kernel_;
  std::vector<bool> uniform_;
  std::map<Value, const ir::Instruction*> writers_;
};

}  // namespace wg::sim
