#include "capture/sim/core/modules.h"

#include <algorithm>

#include "capture/sim/core/handles.h"
#include "capture/sim/core/linked_runtime.h"
#include "capture/sim/core/missing_code.h"
#include "capture/sim/core/module_sources.h"
#include "capture/sim/core/runnable_ptx.h"
#include "sim/timing/warp_path.h"

namespace wg::capture {
namespace {

using binary::ImageKind;

// -G gives ".target sm_75, debug".
bool has_debug_target(std::string_view ptx) {
  const size_t start = ptx.find("\n.target");
  return start != std::string_view::npos &&
         ptx.substr(start, ptx.find('\n', start + 1) - start).find("debug") != std::string_view::npos;
}

}  // namespace

std::shared_ptr<Function> Modules::function(const void* host_address) {
  const auto& kernels = Registry::instance().kernels;
  const auto found = kernels.find(host_address);
  require(found != kernels.end(), cudaErrorInvalidDeviceFunction);
  const Registered& wanted = found->second;
  const std::shared_ptr<Loaded>& owner = load(wanted);
  Loaded& loaded = *owner;
  const sim::Kernel* kernel = loaded.module->find_kernel(wanted.name);
  if (kernel == nullptr) refuse_without_ptx(session_, gpu_, wanted);
  if (Function* known = loaded.find(*kernel)) return {owner, known};
  try {
    refuse_if_empty_in_ptx(session_, gpu_, wanted, *kernel, loaded.ptx_architecture);
    return {owner, &loaded.function_of(*kernel)};
  } catch (const std::runtime_error& error) {
    refuse_unreadable(wanted, error.what());
  }
}

Function* Modules::Loaded::find(const sim::Kernel& kernel) {
  const std::lock_guard lock(mutex);
  const auto known = functions.find(&kernel);
  return known == functions.end() ? nullptr : &known->second;
}

Function& Modules::Loaded::function_of(const sim::Kernel& kernel) {
  if (Function* known = find(kernel)) return *known;
  const sim::KernelResources declared = sim::resources_of(kernel);
  binary::KernelResources used{0, declared.static_shared_bytes, declared.local_bytes_per_thread};
  if (const auto built = resources.find(kernel.name); built != resources.end()) used = built->second;
  const uint32_t spare_shared_bytes =
      gpu::default_shared_memory_per_block - std::min(gpu::default_shared_memory_per_block, used.shared_bytes);
  const Function function{next_handle(),
                          kernel,
                          used,
                          resources_are_exact,
                          is_debug_build,
                          ptx_architecture,
                          spare_shared_bytes,
                          sim::spilled_bytes_in(used.local_bytes, declared.local_bytes_per_thread),
                          is_of_framework,
                          reuses_counts ? declared.deciding : std::nullopt,
                          [this](const sim::Kernel& child) -> const Function& { return function_of(child); }};
  const std::lock_guard lock(mutex);
  return functions.emplace(&kernel, function).first->second;
}

sim::Symbol Modules::variable(const void* host_address) {
  const Registry& registry = Registry::instance();
  if (const auto found = registry.variables.find(host_address); found != registry.variables.end()) {
    if (const auto symbol = load(found->second)->module->find_symbol(found->second.name)) return *symbol;
  }
  // Host code names a __managed__ variable by its real address.
  const auto allocation = memory_.find(reinterpret_cast<uint64_t>(host_address));
  if (!allocation || allocation->name.empty()) throw ApiError{cudaErrorInvalidSymbol};
  return {allocation->address, allocation->size, false, true};
}

void Modules::bind_managed(Fatbin& fatbin) {
  for (const auto& [name, pointer] : fatbin.managed) {
    if (const auto symbol = load({&fatbin, name})->module->find_symbol(name)) {
      *pointer = sim::host_pointer(symbol->address);
    }
  }
}

const std::shared_ptr<Modules::Loaded>& Modules::load(const Registered& wanted) {
  std::shared_ptr<Loaded>& owner = loaded_[wanted.fatbin];
  if (owner == nullptr) owner = std::make_shared<Loaded>();
  Loaded& loaded = *owner;
  if (loaded.module == nullptr && loaded.error == cudaSuccess) {
    try {
      read_ptx(loaded, wanted);
    } catch (const ApiError& error) {
      loaded.error = error.code;
    }
  }
  require(loaded.error == cudaSuccess, loaded.error);
  return owner;
}

void Modules::read_ptx(Loaded& loaded, const Registered& wanted) {
  Fatbin& fatbin = *wanted.fatbin;
  if (!fatbin.damage.empty()) refuse_unreadable(wanted, fatbin.damage);
  try {
    std::vector<std::string> texts;
    for (const auto& part : fatbin.parts) {
      std::ranges::move(runnable_ptx(part, gpu_, session_.options, framework_of(fatbin.file)),
                        std::back_inserter(texts));
    }
    if (texts.empty()) refuse_without_ptx(session_, gpu_, wanted);
    for (const std::string& text : texts) {
      loaded.is_debug_build |= has_debug_target(text);
      loaded.ptx_architecture = std::max(loaded.ptx_architecture, binary::target_of_ptx(text).architecture);
    }
    if (!fatbin.copies.empty()) link_device_runtime(texts);
    loaded.is_of_framework = framework_of(fatbin.file) != Framework::none;
    loaded.reuses_counts = !session_.options.no_reuse;
    read_resources(loaded, fatbin);
    loaded.module = std::make_shared<sim::Module>(memory_, std::move(texts), fatbin.managed_home.lock());
    record_sources(sources_, *loaded.module, fatbin);
    if (!fatbin.managed.empty() && fatbin.managed_home.expired()) fatbin.managed_home = loaded.module;
  } catch (const std::runtime_error& error) {
    refuse_unreadable(wanted, error.what());
  }
}

// Where the driver would compile the PTX, the machine code for another GPU is the best guess at its result.
void Modules::read_resources(Loaded& loaded, const Fatbin& fatbin) const {
  const binary::Image* image = best_image(fatbin.images, ImageKind::cubin, gpu_.architecture());
  loaded.resources_are_exact = image != nullptr;
  if (image == nullptr) image = best_image(fatbin.images, ImageKind::cubin, loaded.ptx_architecture);
  if (image == nullptr) return;
  const std::string cubin = image->expand();
  loaded.resources = binary::kernels_in(binary::ElfFile(platform::bytes_of(cubin)));
}

void Modules::refuse_unreadable(const Registered& wanted, std::string_view problem) const {
  session_.note(evidence::UnsupportedPtx{{.kernel = wanted.name, .problem = problem}});
  throw ApiError{cudaErrorInvalidPtx};
}

}  // namespace wg::capture
