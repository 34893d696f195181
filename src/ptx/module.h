// The top level of a PTX text. Function bodies are only delimited here; body.h parses one when it is needed.
// Every string_view points into the text, which must outlive the result.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "ptx/cluster_directives.h"
#include "ptx/variable.h"

namespace wg::ptx {

struct Function {
  std::string_view name;
  Linkage linkage = Linkage::internal;
  bool is_kernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::array<uint32_t, 3> max_block{};       // .maxntid
  std::array<uint32_t, 3> required_block{};  // .reqntid
  ClusterDirectives cluster;
  uint32_t max_registers = 0;
  std::string_view body;  // Empty for a declaration.
  Place body_place;
};

struct Alias {
  std::string_view name;
  std::string_view target;
};

struct Module {
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::vector<Alias> aliases;
  std::map<uint32_t, std::string> files;
};

Module parse_module(std::string_view text);

}  // namespace wg::ptx
