// Loads registered device code for the simulated GPU, when it is first needed.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "binary/cubin.h"
#include "capture/sim/core/api_error.h"
#include "capture/sim/core/device_state.h"
#include "capture/sim/core/registry.h"
#include "gpu/gpu.h"
#include "gpu/occupancy.h"
#include "record/source_recorder.h"
#include "sim/module.h"

namespace wg::capture {

struct Function {
  uintptr_t id;
  const sim::Kernel& kernel;
  binary::KernelResources resources;  // Registers are 0 without machine code.
  bool resources_are_exact;           // They come from machine code that this GPU would run.
  bool is_debug_build;
  uint32_t ptx_architecture;
  uint32_t max_dynamic_shared_bytes;
  uint32_t spilled_bytes;  // The part of each thread's stack that the PTX does not declare.
  bool is_of_framework;
  std::optional<sim::DecidingInputs> deciding;  // Nothing if its launches are all to be counted.
  // Gives another kernel of its module, which it launches. Any thread may call it. Throws ptx::Error.
  std::function<const Function&(const sim::Kernel&)> sibling;
  int preferred_carveout = -1;
  record::Shape required_cluster = kernel.cluster.required;  // Zeros if it has none.
  bool allows_large_clusters = false;

  gpu::BlockResources block_of(uint32_t threads, uint64_t dynamic_shared_bytes) const {
    return {threads, resources.registers, resources.shared_bytes, dynamic_shared_bytes};
  }
};

// Failures leave their evidence, and throw ApiError.
class Modules {
 public:
  explicit Modules(DeviceState& device) : session_(device.session), gpu_(device.gpu), memory_(device.memory) {}

  // Keeps its module alive.
  std::shared_ptr<Function> function(const void* host_address);
  sim::Symbol variable(const void* host_address);

  // Points the host at the fatbin's __managed__ variables.
  void bind_managed(Fatbin& fatbin);

  const sim::Module& module(Fatbin& fatbin) { return *load({&fatbin})->module; }
  void unload(const Fatbin& fatbin) { loaded_.erase(&fatbin); }

 private:
  struct Loaded {
    std::shared_ptr<sim::Module> module;
    cudaError_t error = cudaSuccess;
    std::map<std::string, binary::KernelResources, std::less<>> resources;
    bool resources_are_exact = false;
    bool is_debug_build = false;
    uint32_t ptx_architecture = 0;
    bool is_of_framework = false;
    bool reuses_counts = false;
    std::mutex mutex;  // Guards `functions`.
    std::map<const sim::Kernel*, Function> functions;

    Function* find(const sim::Kernel& kernel);
    Function& function_of(const sim::Kernel& kernel);
  };

  const std::shared_ptr<Loaded>& load(const Registered& wanted);
  void read_ptx(Loaded& loaded, const Registered& wanted);
  void read_resources(Loaded& loaded, const Fatbin& fatbin) const;
  [[noreturn]] void refuse_unreadable(const Registered& wanted, std::string_view problem) const;

  Session& session_;
  const gpu::Gpu& gpu_;
  sim::DeviceMemory& memory_;
  record::SourceRecorder sources_{session_.writer, session_.options};
  std::map<const Fatbin*, std::shared_ptr<Loaded>> loaded_;
};

}  // namespace wg::capture
