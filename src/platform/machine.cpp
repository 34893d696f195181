#include "platform/machine.h"

#include <sys/utsname.h>

#include <filesystem>
#include <fstream>

#include "platform/library.h"
#include "platform/self.h"

namespace wg::platform {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::string first_word_in(const fs::path& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

bool has_nvidia_display_controller(const fs::path& devices) {
  std::error_code ignored;
  for (const auto& device : fs::directory_iterator(devices, ignored)) {
    const bool is_nvidia = first_word_in(device.path() / "vendor") == "0x10de";
    if (is_nvidia && first_word_in(device.path() / "class").starts_with("0x03")) return true;
  }
  return false;
}

}  // namespace

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

std::string cache_folder() {
  fs::path base = environment_variable("XDG_CACHE_HOME").value_or("");
  if (!base.is_absolute()) base = fs::path(environment_variable("HOME").value_or("")) / ".cache";
  if (!base.is_absolute()) {
    throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory), "$HOME is not set");
  }
  const fs::path folder = base / "warpglass";
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
  return folder;
}

bool has_nvidia_gpu(const std::string& root) {
  const fs::path top = root;
  // The driver's nodes on a PC and on Jetson. A driver library alone proves nothing: login nodes have one too.
  for (const char* node : {"dev/nvidiactl", "dev/nvidia0", "dev/nvgpu", "dev/nvhost-gpu"}) {
    if (is_present(top / node)) return true;
  }
  // WSL has /dev/dxg for any make of GPU, and lends the Windows driver's libraries.
  if (is_present(top / "dev/dxg") && (is_present(top / "usr/lib/wsl/lib/libcuda.so.1") || has_cuda_driver()))
    return true;
  return has_nvidia_display_controller(top / "sys/bus/pci/devices");
}

bool has_cuda_driver() { return Library::try_open("libcuda.so.1").has_value(); }

bool in_container() { return is_present("/.dockerenv") || is_present("/run/.containerenv"); }

}  // namespace wg::platform
