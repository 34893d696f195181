#include "import/cache.h"

#include <algorithm>
#include <filesystem>

#include "base/format.h"
#include "platform/file.h"
#include "platform/machine.h"
#include "platform/self.h"
#include "platform/staged_file.h"

namespace wg::import {
namespace {

namespace fs = std::filesystem;

// For all but the newest.
constexpr uint64_t most_cached_bytes = uint64_t{2} << 30;
// A conversion that was killed leaves its unfinished file behind.
constexpr std::chrono::hours longest_conversion(24);

std::string digest(const std::string& text) { return format("{:016x}", std::hash<std::string>()(text)); }

// The stem stands for the input's path, and the first extension for its content and the program that converts it.
fs::path cache_entry(const std::string& path) {
  const fs::path folder = fs::path(platform::cache_folder()) / "imports";
  fs::create_directories(folder);
  const std::string stamps = platform::file_stamp(path) + " " + platform::file_stamp(platform::executable_path());
  return folder / format("{}.{}.wgr", digest(fs::canonical(path).string()), digest(stamps));
}

// Other processes do the same at the same time, so files may vanish at any step.
void make_room(const fs::path& newest) {
  std::error_code gone;
  std::vector<std::pair<fs::file_time_type, fs::path>> others;
  for (const fs::directory_entry& entry : fs::directory_iterator(newest.parent_path(), gone)) {
    if (entry.path() != newest) others.emplace_back(entry.last_write_time(gone), entry.path());
  }
  std::ranges::sort(others, std::greater());
  uint64_t bytes = 0;
  for (const auto& [used, path] : others) {
    const uint64_t size = fs::file_size(path, gone);
    const bool is_stale = path.extension() == ".wgr"
                              ? path.stem().stem() == newest.stem().stem() || bytes + size > most_cached_bytes
                              : fs::file_time_type::clock::now() - used > longest_conversion;
    if (is_stale) fs::remove(path, gone);
    if (!is_stale && !gone) bytes += size;
  }
}

std::optional<report::Report> open_cached(const fs::path& entry) {
  std::error_code missing;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), missing);
  try {
    return report::Report(entry.string());
  } catch (const report::DatabaseError&) {
    return std::nullopt;
  }
}

}  // namespace

report::Report open_temporary(const std::function<void(const std::string& path)>& write) {
  const platform::TemporaryFolder scratch;
  write(scratch.path() + "/report.wgr");
  return report::Report(scratch.path() + "/report.wgr");
}

report::Report open_converted(const std::string& path, const OnProgress& on_progress) {
  fs::path entry;
  std::optional<platform::StagedFile> staged;
  try {
    entry = cache_entry(path);
    if (auto cached = open_cached(entry)) return std::move(*cached);
    staged.emplace(entry.string());
  } catch (const std::system_error&) {
    return open_temporary([&](const std::string& report_path) { convert(path, report_path, on_progress); });
  }
  convert(path, staged->path(), on_progress);
  report::Report report(staged->path());
  staged->publish(true);
  make_room(entry);
  return report;
}

}  // namespace wg::import
