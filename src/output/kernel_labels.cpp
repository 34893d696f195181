#include "output/kernel_labels.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "output/page.h"

namespace wg::output {
namespace {

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80; }

// The text between the brackets after the kernel's name, if it is a template.
std::string_view template_arguments(const report::Kernel& kernel) {
  const std::string_view signature = kernel.signature;
  const size_t name = signature.find(kernel.name + "<");
  if (name == std::string_view::npos || !signature.starts_with("void ")) return {};
  const size_t start = name + kernel.name.size() + 1;
  int depth = 1;
  for (size_t index = start; index < signature.size(); ++index) {
    depth += static_cast<int>(signature[index] == '<') - static_cast<int>(signature[index] == '>');
    if (depth == 0) return signature.substr(start, signature.find_last_not_of(' ', index - 1) + 1 - start);
  }
  return {};
}

std::string without_namespaces(std::string_view text) {
  constexpr std::string_view anonymous = "(anonymous namespace)";
  std::string result;
  for (const char letter : text) {
    result += letter;
    if (!result.ends_with("::")) continue;
    size_t start = result.size() - 2;
    if (std::string_view(result).substr(0, start).ends_with(anonymous)) start -= anonymous.size();
    while (start > 0 && is_word_letter(result[start - 1])) --start;
    if (start < result.size() - 2) result.resize(start);
  }
  return result;
}

// In order, and each once unless `with_repeats`.
std::vector<std::string_view> words_in(std::string_view text, bool with_repeats = false) {
  std::vector<std::string_view> words;
  std::set<std::string_view> seen;
  for (const auto* start = text.begin(); start != text.end();) {
    const auto* end = std::find_if_not(start, text.end(), is_word_letter);
    if (start != end && (with_repeats || seen.emplace(start, end).second)) words.emplace_back(start, end);
    start = std::find_if(end, text.end(), is_word_letter);
  }
  return words;
}

std::string plain_label(const report::Kernel& kernel, size_t width) {
  const std::string_view arguments = template_arguments(kernel);
  if (arguments.empty()) return kernel.name;
  const std::string whole = kernel.name + "<" + without_namespaces(arguments) + ">";
  return whole.size() <= width ? whole : kernel.name + "<…>";
}

// The words that fewest namesakes share come first.
std::string distinct_label(const report::Kernel& kernel, const std::map<std::string_view, size_t>& uses,
                           size_t namesakes, size_t width) {
  std::vector<std::string_view> words = words_in(kernel.signature);
  std::erase_if(words, [&](std::string_view word) { return uses.at(word) == namesakes; });
  if (words.empty()) return plain_label(kernel, width);
  std::ranges::stable_sort(words, {}, [&](std::string_view word) { return uses.at(word); });
  std::string difference(words.front());
  for (size_t index = 1; index < words.size(); ++index) {
    if (kernel.name.size() + difference.size() + words[index].size() + 5 > width) break;
    difference.append(" ").append(words[index]);
  }
  // The difference says more than the end of a long name does.
  const size_t room = std::max(width - std::min(width, difference.size() + 4), width / 3);
  const std::string name = kernel.name.size() <= room ? kernel.name : kernel.name.substr(0, room - 1) + "…";
  return template_arguments(kernel).empty() ? name + "(…" + difference + "…)" : name + "<…" + difference + "…>";
}

void label_namesakes(const std::vector<const report::Kernel*>& kernels, size_t width, KernelLabels& labels) {
  std::map<std::string, size_t> holders;
  for (const report::Kernel* kernel : kernels) ++holders[labels[kernel] = plain_label(*kernel, width)];
  if (kernels.size() == 1) return;
  std::map<std::string_view, size_t> uses;
  for (const report::Kernel* kernel : kernels) {
    for (const std::string_view word : words_in(kernel->signature)) ++uses[word];
  }
  for (const report::Kernel* kernel : kernels) {
    std::string& label = labels[kernel];
    if (holders[label] > 1 || label.ends_with("<…>")) label = distinct_label(*kernel, uses, kernels.size(), width);
  }
}

// Adds to equal labels the first word in which the signatures differ, until they are not equal.
void tell_apart(KernelLabels& labels) {
  constexpr int most_words = 3;
  for (int round = 0; round <= most_words; ++round) {
    std::map<std::string, std::vector<const report::Kernel*>> by_label;
    for (const auto& [kernel, label] : labels) by_label[label].push_back(kernel);
    for (auto& [label, alike] : by_label) {
      if (alike.size() == 1) continue;
      std::ranges::sort(alike, {}, &report::Kernel::id);
      const auto words = base::transformed(alike, [](auto* kernel) { return words_in(kernel->signature, true); });
      size_t same = words[0].size();
      for (const auto& own : words)
        same = std::min<size_t>(same, std::ranges::mismatch(own, words[0]).in1 - own.begin());
      for (size_t index = 0; index < alike.size(); ++index) {
        std::string& own = labels[alike[index]];
        if (round == most_words) {
          if (index > 0) own += " #" + std::to_string(index + 1);
        } else if (same < words[index].size()) {
          own += " [" + std::string(words[index][same]) + "]";
        }
      }
    }
  }
}

}  // namespace

KernelLabels label_kernels(const std::vector<report::KernelTotals>& kernels, size_t width) {
  std::map<std::string_view, std::vector<const report::Kernel*>> by_name;
  for (const report::KernelTotals& totals : kernels) by_name[totals.kernel->name].push_back(totals.kernel);
  KernelLabels labels;
  for (const auto& [name, namesakes] : by_name) label_namesakes(namesakes, width, labels);
  tell_apart(labels);
  return labels;
}

void label_operations(KernelLabels& labels, const std::vector<analysis::CallerTotals>& callers, size_t width) {
  constexpr size_t least_of_a_name = 12;
  std::map<const report::Kernel*, std::vector<std::string>> operations;
  for (const analysis::CallerTotals& part : callers) {
    const std::string& operation = part.caller->operation;
    if (!operation.empty() && std::ranges::count(operations[part.kernel], operation) == 0)
      operations[part.kernel].push_back(operation);
  }
  for (const auto& [kernel, names] : operations) {
    std::string& label = labels[kernel] = names.front() + (names.size() > 1 ? ", …" : "");
    const size_t room = width - std::min(width, width_of(label) + 3);
    if (room >= std::min(kernel->name.size(), least_of_a_name)) label += " (" + clipped(kernel->name, room) + ")";
  }
  tell_apart(labels);
}

}  // namespace wg::output
