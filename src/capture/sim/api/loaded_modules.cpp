// Code that the program loads at run time: modules, libraries and the linker's input.
#include <cuda.h>
#include <fatbinary_section.h>

#include <system_error>

#include "capture/sim/api/entries.h"
#include "capture/sim/api/stream_capture.h"
#include "capture/sim/core/runnable_ptx.h"

namespace wg::capture {
namespace {

// The simulator links PTX as it loads it, so the linker's output is just each text after this mark.
constexpr std::string_view link_magic = "// A part of linked PTX begins here.\n";

struct RunTimeCode {
  Handles<void*, Fatbin*> modules;
  Handles<void*, std::string> links;
};

RunTimeCode& run_time_code() { return never_destroyed<RunTimeCode>(); }

std::string code_in_memory(const void* image) {
  require(image != nullptr);
  const auto& wrapper = *static_cast<const __fatBinC_Wrapper_t*>(image);
  try {
    return std::string(binary::code_at(wrapper.magic == FATBINC_MAGIC ? wrapper.data : image));
  } catch (const binary::Malformed&) {
    throw ApiError{cudaErrorInvalidKernelImage};
  }
}

std::string code_in_file(const char* path) {
  require(path != nullptr);
  try {
    return platform::read_file(path);
  } catch (const std::system_error&) {
    throw ApiError{cudaErrorFileNotFound};
  }
}

std::vector<std::string> parts_of(std::string code) {
  if (!code.starts_with(link_magic)) return {std::move(code)};
  std::vector<std::string> parts;
  for (std::string_view rest = code; rest.starts_with(link_magic);) {
    rest.remove_prefix(link_magic.size());
    const size_t end = std::min(rest.size(), rest.find(link_magic));
    parts.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end);
  }
  return parts;
}

// A library needs no current context.
Modules& modules_for(Call& call) {
  return (call.name.starts_with("cuModule") ? call.context() : call.context_of(call.device())).modules;
}

void forget_code(Call& call, Fatbin& fatbin) {
  for (Device& device : call.machine().devices) {
    if (device.is_active()) device.context()->unload(fatbin);
  }
  Registry::instance().erase(fatbin);
}

void load_code(Call& call, void** module, std::string code, std::string origin) {
  require(module != nullptr);
  Modules& modules = modules_for(call);
  Fatbin& fatbin = Registry::instance().add_copy(parts_of(std::move(code)), std::move(origin));
  try {
    modules.module(fatbin);
  } catch (const ApiError&) {
    forget_code(call, fatbin);
    throw;
  }
  *module = run_time_code().modules.add(&fatbin);
}

// The options are for a compiler, and there is none. But programs read its logs, even after a failure.
void clear_logs(unsigned count, const CUjit_option* options, void** values) {
  require(count == 0 || (options != nullptr && values != nullptr));
  const auto value_of = [&](CUjit_option option) {
    const auto* found = std::find(options, options + count, option);
    return found == options + count ? nullptr : &values[found - options];
  };
  for (const auto& [buffer_option, size_option] : {std::pair(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES),
                                                   {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES}}) {
    void **buffer = value_of(buffer_option), **size = value_of(size_option);
    if (size == nullptr) continue;
    const auto bytes = static_cast<unsigned>(address_of(std::exchange(*size, nullptr)));
    if (bytes > 0 && buffer != nullptr && *buffer != nullptr) *static_cast<char*>(*buffer) = '\0';
  }
}

void load_data(Call& call, void** module, const void* image) {
  load_code(call, module, code_in_memory(image), "what " + std::string(call.name) + " was given");
}

void load_file(Call& call, void** module, const char* path) {
  load_code(call, module, code_in_file(path), &checked(path));
}

void load_data_with_options(Call& call, void** module, const void* image, unsigned count, const CUjit_option* options,
                            void** values) {
  clear_logs(count, options, values);
  load_data(call, module, image);
}

template <auto load, class Code>
void load_library(Call& call, void** library, const Code* code, const CUjit_option* options, void** values,
                  unsigned count) {
  clear_logs(count, options, values);
  load(call, library, code);
}

void unload_code(Call& call, void* module) {
  Fatbin& fatbin = *run_time_code().modules[module];
  if (Machine::exists()) check_unsafe_call(call);
  run_time_code().modules.remove(module);
  forget_code(call, fatbin);
}

void get_loaded_kernel(Call& call, const void** kernel, void* module, const char* name) {
  Fatbin& fatbin = *run_time_code().modules[module];
  require(kernel != nullptr && name != nullptr);
  require(modules_for(call).module(fatbin).find_kernel(name) != nullptr, cudaErrorSymbolNotFound);
  const auto [entry, is_new] = fatbin.handles.try_emplace(name, reinterpret_cast<const void*>(next_handle()));
  if (is_new) {
    Registry::instance().kernels.emplace(entry->second, Registered{&fatbin, name});
    call.session.note(evidence::KernelFound{name});
  }
  *kernel = entry->second;
}

void get_loaded_variable(Call& call, uint64_t* address, size_t* bytes, void* module, const char* name) {
  const auto variable = modules_for(call).module(*run_time_code().modules[module]).find_symbol(&checked(name));
  if (!variable) throw ApiError{cudaErrorSymbolNotFound};
  if (address != nullptr) *address = variable->address;
  if (bytes != nullptr) *bytes = variable->size;
}

void get_library_module(Call& /*call*/, void** module, void* library) {
  run_time_code().modules[library];
  checked(module) = library;
}

void get_loading_mode(Call& /*call*/, CUmoduleLoadingMode* mode) { checked(mode) = CU_MODULE_LAZY_LOADING; }

void create_link(Call& /*call*/, unsigned count, const CUjit_option* options, void** values, void** link) {
  clear_logs(count, options, values);
  checked(link) = run_time_code().links.add({});
}

// CUDA's device runtime, which programs link out of habit, is left out: kernels that call into it fail by name.
void add_to_link(Call& call, void* link, CUjitInputType type, std::string_view code) {
  if (type == CU_JIT_INPUT_LIBRARY && code.find("cuda_device_runtime") != std::string_view::npos) return;
  if (type != CU_JIT_INPUT_PTX && type != CU_JIT_INPUT_FATBINARY && type != CU_JIT_INPUT_CUBIN) {
    call.unsupported("for anything but PTX, fatbins and cubins");
  }
  try {
    const auto texts = runnable_ptx(binary::images_of(platform::bytes_of(code)), call.gpu(), call.session.options);
    if (texts.empty()) call.unsupported("for code with no PTX for this GPU");
    for (const std::string& text : texts) run_time_code().links[link].append(link_magic).append(text);
  } catch (const std::runtime_error&) {
    throw ApiError{cudaErrorInvalidKernelImage};
  }
}

void link_data(Call& call, void* link, CUjitInputType type, const char* code, size_t bytes) {
  add_to_link(call, link, type, {&checked(code), bytes});
}

void link_file(Call& call, void* link, CUjitInputType type, const char* path) {
  add_to_link(call, link, type, code_in_file(path));
}

void complete_link(Call& /*call*/, void* link, const void** output, size_t* bytes) {
  const std::string& text = run_time_code().links[link];
  checked(output) = text.c_str();
  if (bytes != nullptr) *bytes = text.size() + 1;
}

void destroy_link(Call& /*call*/, void* link) { run_time_code().links.remove(link); }

}  // namespace

void add_module_entries(EntryTable& table) {
  table.add<load_data, "cuModuleLoadData", "cuModuleLoadFatBinary">();
  table.add<load_data_with_options, "cuModuleLoadDataEx">();
  table.add<load_file, "cuModuleLoad">();
  table.add<load_library<load_data, void>, "cudaLibraryLoadData", "cuLibraryLoadData">();
  table.add<load_library<load_file, char>, "cudaLibraryLoadFromFile", "cuLibraryLoadFromFile">();
  table.add<unload_code, "cudaLibraryUnload", "cuLibraryUnload", "cuModuleUnload">();
  table.add<get_loaded_kernel, "cudaLibraryGetKernel", "cuLibraryGetKernel", "cuModuleGetFunction">();
  table.add<get_loaded_variable, "cudaLibraryGetGlobal", "cudaLibraryGetManaged", "cuLibraryGetGlobal",
            "cuLibraryGetManaged", "cuModuleGetGlobal_v2">();
  table.add<get_library_module, "cuLibraryGetModule">();
  table.add<get_loading_mode, "cuModuleGetLoadingMode">();
  table.add<create_link, "cuLinkCreate_v2">();
  table.add<link_data, "cuLinkAddData_v2">();
  table.add<link_file, "cuLinkAddFile_v2">();
  table.add<complete_link, "cuLinkComplete">();
  table.add<destroy_link, "cuLinkDestroy">();
}

}  // namespace wg::capture
