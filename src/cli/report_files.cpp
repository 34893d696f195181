#include "cli/report_files.h"

#include <filesystem>

#include "cli/gpu_backend.h"
#include "import/cache.h"
#include "import/import.h"
#include "platform/format.h"
#include "platform/machine.h"
#include "platform/staged_file.h"
#include "record/reader.h"

namespace wg::cli {
namespace {

namespace fs = std::filesystem;

std::string existing_last_run() {
  std::string path = last_run_path();
  if (fs::exists(path)) return path;
  if (!fs::is_symlink(path)) throw std::runtime_error("there is no last run yet. Make one with: warpglass PROGRAM");
  throw std::runtime_error(format("the last run was kept in {}, which is gone", fs::read_symlink(path).string()));
}

void with_records(const std::string& folder, const std::function<void(const report::Report&)>& use) {
  if (record::files_in(folder).empty()) throw report::DatabaseError("it is a folder with no records in it");
  const platform::TemporaryFolder scratch;
  const std::string path = scratch.path() + "/report.wgr";
  report::build_from_records(folder, path, {make_site_resolver()});
  const report::Report report(path);
  // The open file stays readable, and nothing is left behind if a closed pipe ends this process.
  fs::remove_all(scratch.path());
  use(report);
}

}  // namespace

void check_report_target(const std::string& path, bool replace) {
  if (fs::exists(fs::symlink_status(path))) {
    if (!replace) throw std::runtime_error(format("{} exists. Add -f to replace it", path));
    if (!fs::is_regular_file(path)) throw std::runtime_error(format("{} is not a regular file", path));
  }
  const platform::StagedFile trial(path);
}

report::Report write_report(const std::string& records, const std::string& target, bool replace, bool store_sources) {
  platform::StagedFile staged(target);
  report::build_from_records(records, staged.path(), {make_site_resolver(), store_sources});
  report::Report report(staged.path());
  staged.publish(replace);
  return report;
}

std::string last_run_path() { return platform::cache_folder() + "/last.wgr"; }

void remember_last_run(const std::string& path) {
  try {
    const std::string link = last_run_path();
    std::error_code missing;
    if (!fs::equivalent(link, path, missing)) platform::replace_with_link(link, fs::absolute(path));
  } catch (const std::system_error&) {
    // A read-only home is usual in containers and on clusters, and only costs `show` its default.
  }
}

void with_report(const std::string& path, const std::function<void(const report::Report&)>& use) {
  const std::string file = path.empty() ? existing_last_run() : path;
  try {
    if (fs::is_directory(file)) return with_records(file, use);
    if (!fs::exists(file)) throw report::DatabaseError("there is no such file");
    if (!fs::is_regular_file(file)) throw report::DatabaseError("it is not a regular file");
    use(import::is_report(file) ? report::Report(file) : import::open_converted(file));
  } catch (const import::Unreadable& error) {
    throw std::runtime_error(format("cannot read {}: {}", file, error.what()));
  } catch (const report::DatabaseError& error) {
    throw std::runtime_error(format("cannot read {}: {}", file, error.what()));
  }
}

std::string command_to_show(const std::string& path) {
  if (path.empty()) return "warpglass show";
  return platform::shell_line({"warpglass", "show", path.starts_with('-') ? "./" + path : path});
}

}  // namespace wg::cli
