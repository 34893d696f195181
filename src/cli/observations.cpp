#include "cli/observations.h"

#include <filesystem>

#include "binary/cubin.h"
#include "binary/program.h"
#include "cli/console.h"
#include "platform/machine.h"
#include "platform/self.h"
#include "record/reader.h"
#include "report/from_records.h"

namespace wg::cli {
namespace {

constexpr const char* cuda_variables[] = {"CUDA_VISIBLE_DEVICES",       "CUDA_DEVICE_ORDER",  "CUDA_LAUNCH_BLOCKING",
                                          "CUDA_MODULE_LOADING",        "CUDA_FORCE_PTX_JIT", "CUDA_DISABLE_PTX_JIT",
                                          "CUDA_DEVICE_MAX_CONNECTIONS"};
constexpr size_t most_kernels_noted = 50;
// What the loader exits with when it cannot find a library.
constexpr int loader_failure = 127;

void note_failure_to_start(const Run& run, const std::error_code& error) {
  const std::string& name = run.command.front();
  const std::string file = platform::find_program(name).value_or("");
  const bool is_nearby = file.empty() && platform::find_program("./" + name).has_value();
  run.notes.evidence("cannot-start", {{"reason", error.message()},
                                      {"problem", error == std::errc::no_such_file_or_directory ? "missing" : "other"},
                                      {"file", file},
                                      {"nearby", is_nearby ? "yes" : ""}});
}

void note_kernels(const Run& run, const binary::Program& program) {
  size_t noted = 0;
  for (const binary::Bytes fatbin : program.fatbins) {
    const std::vector<binary::Image> images = binary::images_in(fatbin);
    const auto image = std::ranges::find(images, binary::ImageKind::cubin, &binary::Image::kind);
    if (image == images.end()) continue;
    const std::string cubin = image->expand();
    for (const auto& [name, resources] : binary::kernels_in(binary::ElfFile(platform::bytes_of(cubin)))) {
      if (noted++ == most_kernels_noted) return;
      run.notes.evidence("kernel-found", {{"kernel", name}});
    }
  }
}

// The driver loads the collector only once CUDA is called, so a program that never got so far must be read instead.
void note_contents(const Run& run, const std::string& file) {
  try {
    const platform::Mapping bytes = platform::map_file(file);
    const binary::Program program = binary::inspect_program(bytes.bytes());
    for (const std::string_view library : program.needed_libraries) {
      if (library.starts_with("libOpenCL.")) run.notes.evidence("uses-opencl", {{"library", library}});
    }
    if (!program.fatbins.empty()) run.notes.evidence("cuda-code", {{"file", file}});
    note_kernels(run, program);
  } catch (const std::runtime_error& error) {
    run.notes.evidence("program-unreadable", {{"reason", error.what()}});
  }
}

void note_why_silent(const Run& run, const Request& request, const platform::Outcome& outcome) {
  if (const auto file = platform::find_program(run.command.front())) {
    if (outcome.status == loader_failure) {
      for (const std::string& library : platform::missing_libraries(*file)) {
        run.notes.evidence("cannot-start", {{"library", library}, {"file", *file}});
      }
    }
    note_contents(run, *file);
  }
  if (request.backend == "gpu" && !platform::has_cuda_driver()) {
    run.notes.evidence("no-driver", {{"gpu", platform::has_nvidia_gpu() ? "yes" : ""},
                                     {"container", platform::in_container() ? "yes" : ""}});
  }
}

}  // namespace

void note_start(const Run& run, const Request& request) {
  std::error_code deleted;
  run.notes.evidence(report::run_topic, {{"backend", request.backend},
                                         {"mode", run.options.trace_only ? "trace" : "profile"},
                                         {"tool", release_name},
                                         {"host", platform::host_name()},
                                         {"directory", std::filesystem::current_path(deleted).string()},
                                         {"program", run.command.front()},
                                         {"command", platform::shell_line(run.command)}});
  const auto note_setting = [&](std::string_view name, std::string_view value) {
    run.notes.evidence(report::setting_topic, {{"name", name}, {"value", value}});
  };
  for (const auto& [name, value] : request.settings) note_setting(name, value);
  for (const char* name : cuda_variables) {
    if (const auto value = platform::environment_variable(name)) note_setting(name, *value);
  }
}

void note_end(const Run& run, const Request& request, const platform::Outcome& outcome) {
  run.notes.evidence(report::exit_topic, {{"status", std::to_string(outcome.status)}, {"signal", outcome.signal}});
  if (outcome.start_error) return note_failure_to_start(run, outcome.start_error);
  if (record::files_in(run.folder) == std::vector{run.notes.path()}) note_why_silent(run, request, outcome);
}

}  // namespace wg::cli
