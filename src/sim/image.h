// The inside of a Module: parsed texts linked to each other, their variables in memory, and decoded kernels.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "ptx/module.h"
#include "sim/exec/program.h"

namespace wg::sim {

class Image {
 public:
  struct Function {
    const ptx::Function* definition;
    uint32_t unit;
  };

  // What a name stands for: a variable, or else a function.
  struct Entity {
    const ptx::Variable* variable = nullptr;
    uint32_t function = 0;
    uint64_t address = 0;  // Generic; 0 for shared variables, which each kernel places.
  };

  Image(DeviceMemory& memory, std::vector<std::string> texts, const Image* twin = nullptr);

  DeviceMemory& memory() const { return variables_.memory; }
  const std::vector<Function>& functions() const { return functions_; }
  std::vector<std::string> source_files() const;
  std::string_view file_name(uint32_t unit, uint32_t file) const;

  // As `unit` sees the name, or as any unit does. Null if it is not defined.
  const Entity* find(std::string_view name, uint32_t unit) const;
  const Entity* find(std::string_view name) const;

  const Kernel* kernel(std::string_view name) const;
  const Kernel* kernel_at(uint64_t address) const;  // As device code takes it.

  // Each decodes on first use. They throw ptx::Error.
  KernelResources resources(uint32_t function);
  const Program& program_to_launch(uint32_t function, const LaunchConfig& config, bool is_observed);

 private:
  Program& decoded(uint32_t function, const LaunchConfig& config, bool is_observed);
  using Names = std::unordered_map<std::string_view, Entity>;

  struct Unit {
    ptx::Module module;
    Names internal;
  };

  struct Allocations {
    DeviceMemory& memory;
    std::vector<uint64_t> addresses;
    ~Allocations();
  };

  void define_function(const ptx::Function& function, uint32_t unit);
  void define_variable(const ptx::Variable& variable, uint32_t unit);
  void relocate(const ptx::Variable& variable, uint32_t unit) const;

  const Image* twin_;
  std::vector<std::string> texts_;
  std::vector<Unit> units_;
  Names visible_;
  std::vector<Function> functions_;
  std::unordered_map<uint32_t, Kernel> kernels_;
  Allocations variables_;

  std::mutex mutex_;
  std::map<std::tuple<uint32_t, FastPaths, bool, bool>, Program> programs_;
};

}  // namespace wg::sim
