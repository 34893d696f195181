#include "sim/image.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "base/format.h"
#include "sim/decode/compile.h"
#include "sim/decode/layout.h"
#include "sim/exec/windows.h"
#include "sim/native/native_code.h"

namespace wg::sim {
namespace {

Kernel describe_kernel(const ptx::Function& function) {
  Kernel kernel{.name = std::string(function.name),
                .max_threads = static_cast<uint32_t>(volume_of(function.max_block)),
                .max_registers = function.max_registers,
                .required_block = function.required_block,
                .cluster = function.cluster};
  Layout layout = parameter_layout();
  for (const ptx::Variable& parameter : function.parameters) {
    kernel.parameters.push_back({layout.place(parameter), static_cast<uint32_t>(parameter.size)});
  }
  kernel.parameter_bytes = layout.size();
  return kernel;
}

}  // namespace

Image::Allocations::~Allocations() {
  for (const uint64_t address : addresses) memory.release(address);
}

Image::Image(DeviceMemory& memory, std::vector<std::string> texts, const Image* twin)
    : twin_(twin), texts_(std::move(texts)), variables_{memory} {
  for (const std::string& text : texts_) units_.push_back({ptx::parse_module(text)});
  for (uint32_t unit = 0; unit < units_.size(); ++unit) {
    const ptx::Module& module = units_[unit].module;
    for (const ptx::Function& function : module.functions) define_function(function, unit);
    for (const ptx::Variable& variable : module.variables) define_variable(variable, unit);
    for (const ptx::Alias& alias : module.aliases) {
      if (const Entity* target = find(alias.target, unit)) visible_.emplace(alias.name, *target);
    }
  }
  for (uint32_t unit = 0; unit < units_.size(); ++unit) {
    for (const ptx::Variable& variable : units_[unit].module.variables) relocate(variable, unit);
  }
}

void Image::define_function(const ptx::Function& function, uint32_t unit) {
  if (function.body.empty()) return;
  const uint32_t index = functions_.size();
  Names& names = function.linkage == ptx::Linkage::internal ? units_[unit].internal : visible_;
  if (!names.emplace(function.name, Entity{nullptr, index, function_address(index)}).second) return;
  functions_.push_back({&function, unit});
  if (!function.is_kernel) return;
  Kernel& kernel = kernels_[index] = describe_kernel(function);
  kernel.image = this;
  kernel.function = index;
}

void Image::define_variable(const ptx::Variable& variable, uint32_t unit) {
  const bool dynamic_shared = variable.space == ptx::Space::shared && variable.size == 0;
  if (variable.linkage == ptx::Linkage::external && !dynamic_shared) return;
  Names& names = variable.linkage == ptx::Linkage::visible ? visible_ : units_[unit].internal;
  const auto [entry, is_new] = names.emplace(variable.name, Entity{&variable});
  if (!is_new || (variable.space != ptx::Space::global && variable.space != ptx::Space::constant)) return;
  if (variable.managed && twin_) {
    entry->second.address = twin_->find(variable.name, unit)->address;
    return;
  }

  // A table of functions keeps its initial value, since a GPU's addresses of code mean nothing here.
  const auto names_function = [&](const ptx::Relocation& relocation) {
    return std::ranges::count(units_[unit].module.functions, relocation.symbol, &ptx::Function::name) > 0;
  };
  if (memory().source != nullptr && std::ranges::none_of(variable.relocations, names_function)) {
    entry->second.address = memory().source->variable_named(std::string(variable.name), variable.size).value_or(0);
    if (entry->second.address != 0) return;
  }

  const MemoryKind kind = variable.managed ? MemoryKind::managed : MemoryKind::variable;
  const uint64_t address = entry->second.address = memory().allocate(variable.size, kind, std::string(variable.name));
  if (address == 0) throw std::bad_alloc();
  variables_.addresses.push_back(address);
  for (const auto& [offset, bytes] : variable.initial) std::ranges::copy(bytes, host_pointer(address + offset));
}

void Image::relocate(const ptx::Variable& variable, uint32_t unit) const {
  const Entity* owner = find(variable.name, unit);
  if (variable.relocations.empty() || !owner || owner->variable != &variable) return;
  // That of a twin or of a real GPU has its value already.
  if (std::ranges::count(variables_.addresses, owner->address) == 0) return;
  for (const ptx::Relocation& relocation : variable.relocations) {
    const Entity* target = find(relocation.symbol, unit);
    const auto declares = [&](const ptx::Function& function) { return function.name == relocation.symbol; };
    // A table of virtual functions may name one that the driver provides, such as __cxa_pure_virtual.
    if (!target && std::ranges::any_of(units_[unit].module.functions, declares)) continue;
    if (!target) {
      throw ptx::Error(variable.place,
                       format("'{}' refers to '{}', which is not defined", variable.name, relocation.symbol));
    }
    const uint64_t bits = (target->address + relocation.addend) >> relocation.shift;
    std::memcpy(host_pointer(owner->address + relocation.offset), &bits, relocation.size);
  }
}

std::vector<std::string> Image::source_files() const {
  std::vector<std::string> paths;
  for (const auto& unit : units_) {
    for (const auto& [number, path] : unit.module.files) paths.push_back(path);
  }
  return paths;
}

std::string_view Image::file_name(uint32_t unit, uint32_t file) const {
  const auto& files = units_[unit].module.files;
  const auto found = files.find(file);
  return found == files.end() ? std::string_view() : found->second;
}

const Image::Entity* Image::find(std::string_view name, uint32_t unit) const {
  for (const Names* names : {&units_[unit].internal, &visible_}) {
    if (const auto found = names->find(name); found != names->end()) return &found->second;
  }
  return nullptr;
}

const Image::Entity* Image::find(std::string_view name) const {
  for (uint32_t unit = 0; unit < units_.size(); ++unit) {
    if (const Entity* entity = find(name, unit)) return entity;
  }
  return nullptr;
}

const Kernel* Image::kernel(std::string_view name) const {
  const Entity* entity = find(name);
  const auto found = entity && !entity->variable ? kernels_.find(entity->function) : kernels_.end();
  return found == kernels_.end() ? nullptr : &found->second;
}

const Kernel* Image::kernel_at(uint64_t address) const {
  const auto found = kernels_.find((address - function_address(0)) / (function_address(1) - function_address(0)));
  return found != kernels_.end() && function_address(found->first) == address ? &found->second : nullptr;
}

Program& Image::decoded(uint32_t function, const LaunchConfig& config, bool is_observed) {
  const std::tuple key(function, config.fast_paths, config.jit != Jit::never, is_observed);
  const auto found = programs_.find(key);
  return found != programs_.end() ? found->second
                                  : programs_[key] = compile(*this, function, config.fast_paths, is_observed);
}

KernelResources Image::resources(uint32_t function) {
  const std::lock_guard lock(mutex_);
  return decoded(function, {}, false).resources;
}

const Program& Image::program_to_launch(uint32_t function, const LaunchConfig& config, bool is_observed) {
  const std::lock_guard lock(mutex_);
  Program& program = decoded(function, config, is_observed);
  if (!program.native_code && config.jit != Jit::never && config.fast_paths != FastPaths::none && !is_observed)
    program.native_code = std::make_shared<native::NativeCode>(program);
  return program;
}

}  // namespace wg::sim
