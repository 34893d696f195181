#include "cli/run_folder.h"

#include <filesystem>

#include "platform/format.h"
#include "platform/self.h"

namespace wg::cli {

RunFolder::RunFolder(const std::string& kept_path) {
  if (kept_path.empty()) {
    path_ = temporary_.emplace().path();
    return;
  }
  path_ = std::filesystem::absolute(kept_path);
  if (!std::filesystem::create_directories(path_) && !std::filesystem::is_empty(path_)) {
    throw std::runtime_error(format("--keep-records: {} is not empty", kept_path));
  }
}

std::string RunFolder::guest_folder() {
  std::string folder =
      std::filesystem::path(platform::executable_path()).parent_path().parent_path() / WARPGLASS_GUEST_DIR;
  if (folder.find_first_of(" :") == std::string::npos) return folder;
  std::string link = link_folder_.emplace().path() + "/lib";
  std::filesystem::create_directory_symlink(folder, link);
  return link;
}

}  // namespace wg::cli
