#pragma once

#include <string>

namespace wg::platform {

// A file written under a private name beside its target, so that the target is never seen half written. It is removed
// unless it is published. Failures throw std::system_error.
class StagedFile {
 public:
  explicit StagedFile(std::string target);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const std::string& path() const { return path_; }

  // Gives the file the target's name and the usual permissions. Without `replace`, an existing target is an error.
  void publish(bool replace);

 private:
  std::string target_;
  std::string path_;
};

// Makes `link` a symbolic link to `target` in one step, whatever it was before.
void replace_with_link(const std::string& link, const std::string& target);

}  // namespace wg::platform
