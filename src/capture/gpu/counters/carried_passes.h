#pragma once

#include <optional>
#include <string>

#include "capture/gpu/counters/findings.h"
#include "capture/gpu/recording.h"

namespace wg::collector {

// This process's side of record/passes.h. A launch is known again by its process's command line, its kernel and shape,
// and how many of those came before it.
class CarriedPasses {
 public:
  explicit CarriedPasses(const Recording& recording);

  // Empty if the run before did not have this launch.
  std::optional<Findings> take(const std::string& shape, uint64_t occurrence) const;
  void leave(const std::string& shape, uint64_t occurrence, const Findings& findings, bool needs_more) const;

 private:
  std::string path(uint64_t run, const std::string& shape, uint64_t occurrence) const;

  const std::string& run_folder_;
  const uint64_t run_;
  std::string process_;
};

}  // namespace wg::collector
