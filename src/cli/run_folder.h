#pragma once

#include <optional>
#include <string>

#include "platform/file.h"

namespace wg::cli {

// Where a run's processes find their options and leave their records.
class RunFolder {
 public:
  // A temporary folder, or the one that --keep-records names, which must be new or empty.
  explicit RunFolder(const std::string& kept_path);

  const std::string& path() const { return path_; }

  // The folder of our libraries. LD_PRELOAD cannot name a path with a space or a colon, so such a one gets a link.
  std::string guest_folder();

  // Leaves the records in place, because they are all that there is of the run.
  void keep() {
    if (temporary_) temporary_->keep();
  }

 private:
  std::optional<platform::TemporaryFolder> temporary_;
  std::optional<platform::TemporaryFolder> link_folder_;
  std::string path_;
};

}  // namespace wg::cli
