#include "analysis/wording.h"

#include <algorithm>
#include <set>
#include <span>

#include "base/format.h"
#include "base/text.h"
#include "record/kernel_name.h"

namespace wg::analysis {
namespace {

struct ErrorName {
  int code;
  std::string_view name;
};

constexpr ErrorName runtime_errors[] = {
#include "runtime_errors.inc"
};
constexpr ErrorName driver_errors[] = {
#include "driver_errors.inc"
};

}  // namespace

std::string with_commas(uint64_t number) {
  return number < 1000 ? std::to_string(number) : format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string shape_text(const record::Shape& shape) {
  if (shape[2] != 1) return format("{}x{}x{}", shape[0], shape[1], shape[2]);
  return shape[1] != 1 ? format("{}x{}", shape[0], shape[1]) : std::to_string(shape[0]);
}

std::string counted(uint64_t number, std::string_view noun) {
  const bool hisses = noun.ends_with("ch") || noun.ends_with('s');
  return format("{} {}{}", with_commas(number), noun, number == 1 ? "" : hisses ? "es" : "s");
}

std::string listed(const std::vector<std::string>& items, size_t limit) {
  std::set<std::string_view> seen;
  std::vector<std::string> shown;
  for (const std::string& item : items) {
    if (seen.insert(item).second && shown.size() < limit) shown.push_back(item);
  }
  if (seen.size() > shown.size()) shown.push_back(with_commas(seen.size() - shown.size()) + " more");
  if (shown.size() < 2) return base::joined(shown, "");
  return base::joined(std::span(shown).first(shown.size() - 1), ", ") + " and " + shown.back();
}

std::string error_text(std::string_view api, int64_t code) {
  if (api == "library") return format("status {}", code);
  using Names = std::span<const ErrorName>;
  const Names names = api == "driver" ? Names(driver_errors) : Names(runtime_errors);
  const auto known = std::ranges::find(names, code, &ErrorName::code);
  return known == names.end() ? format("error {}", code) : format("error {} ({})", code, known->name);
}

std::string variable_name(std::string_view mangled) {
  const std::string signature = record::demangle_kernel(mangled).signature;
  const size_t scope = signature.rfind("::");
  return scope == std::string::npos ? signature : signature.substr(scope + 2);
}

std::string bare_name(std::string_view mangled) { return record::demangle_kernel(mangled).bare; }

}  // namespace wg::analysis
