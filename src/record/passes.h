// Application replay: the files through which each run of the program hands its passes to the next.
//
// Run N leaves a file for each measured launch in passes_folder(N). Run N+1 removes those that it finds launches for,
// so any that remain afterwards stand for launches that did not come again.
#pragma once

#include <cstdint>
#include <string>

namespace wg::record {

inline std::string passes_folder(const std::string& run_folder, uint64_t run) {
  return run_folder + "/passes-" + std::to_string(run);
}

inline constexpr const char* passes_extension = ".passes";

// In a passes folder, if some launch needs another run.
inline constexpr const char* more_passes_marker = "/more";

}  // namespace wg::record
