// PTX loaded into device memory: its variables, and its kernels, which are decoded when first launched.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/constants.h"
#include "ptx/cluster_directives.h"
#include "sim/memory.h"

namespace wg::sim {

using gpu::Shape, gpu::volume_of;

class Image;

struct Parameter {
  uint32_t offset;
  uint32_t size;
  friend bool operator==(const Parameter&, const Parameter&) = default;
};

// Valid as long as its Module.
struct Kernel {
  std::string name;  // Mangled.
  std::vector<Parameter> parameters;
  uint32_t parameter_bytes = 0;
  uint32_t max_threads = 0;    // From __launch_bounds__; 0 if not given.
  uint32_t max_registers = 0;  // From .maxnreg; 0 if not given.
  Shape required_block{};      // From .reqntid; zeros if not given.
  ptx::ClusterDirectives cluster;
  Image* image = nullptr;
  uint32_t function = 0;
};

// Besides the shape of its launch, all that a kernel's branches and addresses follow from.
struct DecidingInputs {
  std::vector<Parameter> parameters;                     // Or parts of them.
  std::vector<std::pair<uint64_t, uint32_t>> constants;  // The address and the size of each.

  // Appends the values that they now have.
  void append_to(std::string& key, std::span<const std::byte> all_parameters) const;
};

struct KernelResources {
  uint32_t static_shared_bytes = 0;
  uint32_t local_bytes_per_thread = 0;
  std::optional<DecidingInputs> deciding;
};

// Decodes the kernel. Throws ptx::Error if its text is wrong.
KernelResources resources_of(const Kernel& kernel);

struct Symbol {
  uint64_t address;
  uint64_t size;
  bool constant;
  bool managed;
};

// Thread-safe.
class Module {
 public:
  // Several texts are linked to each other, as -rdc=true needs. Throws ptx::Error, a std::runtime_error whose message
  // names the place, or std::bad_alloc if the variables do not fit. `memory` must outlive the module.
  // A `twin` was made from the same texts for another device, and lends its __managed__ variables.
  Module(DeviceMemory& memory, std::vector<std::string> ptx_texts, std::shared_ptr<const Module> twin = {});
  ~Module();

  const Kernel* find_kernel(std::string_view mangled_name) const;

  // Those that its line information names.
  std::vector<std::string> source_files() const;

  // A __device__, __constant__ or __managed__ variable.
  std::optional<Symbol> find_symbol(std::string_view mangled_name) const;

 private:
  std::shared_ptr<const Module> twin_;
  std::unique_ptr<Image> image_;
};

}  // namespace wg::sim
