#pragma once

#include <chrono>
#include <string>

namespace wg::cli {

// A line on standard error while another profiler's file takes long to convert. Elsewhere than on a terminal it is said
// once, and later.
class ImportProgress {
 public:
  explicit ImportProgress(const std::string& path);
  ImportProgress(const ImportProgress&) = delete;
  ImportProgress& operator=(const ImportProgress&) = delete;
  ~ImportProgress();

  void update(double share);

 private:
  std::string name_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int percent_ = -1;
  bool is_drawn_ = false;
  bool was_said_ = false;
};

}  // namespace wg::cli
