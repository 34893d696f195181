#include "gpu/architecture.h"

#include <algorithm>
#include <charconv>

namespace wg::gpu {
namespace {

// A row holds until the next.
constexpr ArchitectureTraits architectures[] = {
    {0, 128, 0, 1, 32, 0, 0},          // Not known.
    {30, 192, 0, 1, 32, 0, 0},         // Kepler
    {50, 128, 0, 1, 24, 0, 0},         // Maxwell
    {60, 64, 0, 1, 24, 0, 0},          // Pascal: GP100
    {61, 128, 0, 1, 48, 0, 0},         // Pascal: the others
    {70, 64, 512, 1, 32, 0, 0},        // Volta
    {75, 64, 512, 1, 32, 32, 0},       // Turing
    {80, 64, 1024, 2, 28, 0, 1024},    // Ampere: GA100
    {86, 128, 1024, 1, 28, 0, 1024},   // Ampere: the others, and Ada
    {90, 128, 2048, 2, 28, 0, 1024},   // Hopper
    {100, 128, 4096, 1, 28, 0, 1024},  // Blackwell
};

}  // namespace

const ArchitectureTraits& traits_of(uint32_t architecture) {
  return std::ranges::upper_bound(architectures, architecture, {}, &ArchitectureTraits::since)[-1];
}

Target Target::parse(std::string_view text) {
  uint32_t architecture = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), architecture).ptr - text.data());
  return {architecture, text.starts_with('a') ? Scope::exact : text.starts_with('f') ? Scope::family : Scope::portable};
}

std::string Target::name() const {
  return std::to_string(architecture) + (scope == Scope::exact ? "a" : scope == Scope::family ? "f" : "");
}

bool Target::runs_on(uint32_t gpu, bool is_ptx) const {
  if (scope == Scope::exact) return gpu == architecture;
  return gpu >= architecture && ((is_ptx && scope == Scope::portable) || gpu / 10 == architecture / 10);
}

}  // namespace wg::gpu
