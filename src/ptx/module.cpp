#include "ptx/module.h"

#include "base/cuda_headers.h"
#include "base/format.h"
#include "ptx/literal.h"

namespace wg::ptx {
namespace {

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(")) return parameters;
  while (!lexer.accept(")")) {
    if (!parameters.empty()) lexer.expect(",");
    parameters.push_back(parse_parameter(lexer));
  }
  return parameters;
}

std::array<uint32_t, 3> parse_shape(Lexer& lexer) {
  std::array<uint32_t, 3> shape{1, 1, 1};
  size_t given = 0;
  do {
    shape[given++] = parse_count(lexer);
  } while (given < shape.size() && lexer.accept(","));
  return shape;
}

void parse_tuning(Lexer& lexer, Function& function) {
  if (lexer.accept(".maxntid")) {
    function.max_block = parse_shape(lexer);
  } else if (lexer.accept(".reqntid")) {
    function.required_block = parse_shape(lexer);
  } else if (lexer.accept(".maxnreg")) {
    function.max_registers = parse_count(lexer);
  } else if (lexer.accept(".reqnctapercluster")) {
    function.cluster.required = parse_shape(lexer);
  } else if (lexer.accept(".maxclusterrank")) {
    function.cluster.most_blocks = parse_count(lexer);
  } else if (lexer.accept(".explicitcluster")) {
    function.cluster.is_explicit = true;
  } else if (lexer.accept(".blocksareclusters")) {
    function.cluster.grid_counts_clusters = true;
  } else if (lexer.take().text == ".pragma") {
    lexer.skip_past(";");
  } else if (lexer.at(TokenKind::number)) {
    parse_shape(lexer);
  }
}

bool at_tuning(const Lexer& lexer) {
  for (const char* name : {".maxntid", ".reqntid", ".maxnreg", ".minnctapersm", ".maxnctapersm", ".noreturn", ".pragma",
                           ".explicitcluster", ".reqnctapercluster", ".maxclusterrank", ".blocksareclusters",
                           ".abi_preserve", ".abi_preserve_control"}) {
    if (lexer.at(name)) return true;
  }
  return false;
}

Function parse_function(Lexer& lexer, Linkage linkage) {
  Function function{.linkage = linkage, .is_kernel = lexer.take().text == ".entry"};
  function.results = parse_parameters(lexer);
  function.name = lexer.expect(TokenKind::word, "a function's name");
  function.parameters = parse_parameters(lexer);
  while (at_tuning(lexer)) parse_tuning(lexer, function);
  if (!lexer.accept(";")) {
    function.body_place = lexer.peek().place;
    function.body = lexer.skip_braces();
  }
  return function;
}

// nvcc writes bytes outside ASCII as octal escapes.
std::string unquote(std::string_view quoted) {
  const auto is_octal = [](char c) { return c >= '0' && c <= '7'; };
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] != '\\') {
      text += quoted[i];
    } else if (i + 4 < quoted.size() && is_octal(quoted[i + 1]) && is_octal(quoted[i + 2]) && is_octal(quoted[i + 3])) {
      text += static_cast<char>((quoted[i + 1] - '0') * 64 + (quoted[i + 2] - '0') * 8 + (quoted[i + 3] - '0'));
      i += 3;
    } else {
      text += quoted[++i];
    }
  }
  return text;
}

Linkage parse_linkage(Lexer& lexer) {
  if (lexer.accept(".extern")) return Linkage::external;
  const bool visible = lexer.accept(".visible") || lexer.accept(".weak") || lexer.accept(".common");
  return visible ? Linkage::visible : Linkage::internal;
}

void parse_definition(Lexer& lexer, Module& module) {
  const Linkage linkage = parse_linkage(lexer);
  if (lexer.at(".entry") || lexer.at(".func")) {
    module.functions.push_back(parse_function(lexer, linkage));
    return;
  }
  if (!at_variable(lexer)) lexer.fail_expecting("a function, a variable or a directive");
  for (Variable& variable : parse_variables(lexer)) {
    variable.linkage = linkage;
    module.variables.push_back(std::move(variable));
  }
}

void parse_statement(Lexer& lexer, Module& module) {
  if (lexer.accept(".target")) {
    do {
      lexer.expect(TokenKind::word, "a target");
    } while (lexer.accept(","));
  } else if (lexer.accept(".address_size")) {
    if (!lexer.accept("64")) lexer.fail("only 64-bit addresses are supported");
  } else if (lexer.accept(".file")) {
    const uint32_t index = parse_count(lexer);
    module.files[index] = base::tidy_source_path(unquote(lexer.expect(TokenKind::string, "a file name")));
    while (lexer.accept(",")) parse_count(lexer, UINT64_MAX);
  } else if (lexer.accept(".section")) {
    lexer.take();
    lexer.skip_braces();
  } else if (lexer.accept(".pragma")) {
    lexer.skip_past(";");
  } else if (lexer.accept(".alias")) {
    const std::string_view name = lexer.expect(TokenKind::word, "a name");
    lexer.expect(",");
    module.aliases.push_back({name, lexer.expect(TokenKind::word, "a name")});
    lexer.expect(";");
  } else if (!lexer.accept(";")) {
    parse_definition(lexer, module);
  }
}

}  // namespace

Module parse_module(std::string_view text) {
  if (text.size() > max_text_bytes) throw Error({}, format("the text is over the limit of {} bytes", max_text_bytes));
  Lexer lexer(text);
  lexer.expect(".version");
  lexer.expect(TokenKind::number, "a version");
  Module module;
  while (!lexer.at(TokenKind::end)) parse_statement(lexer, module);
  return module;
}

}  // namespace wg::ptx
