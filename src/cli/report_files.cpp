#include "cli/report_files.h"

#include <filesystem>

#include "cli/console.h"
#include "cli/gpu_backend.h"
#include "cli/run_folder.h"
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

report::Report open_records(const std::string& folder) {
  if (record::files_in(folder).empty()) throw report::DatabaseError("it is a folder with no records in it");
  const platform::TemporaryFolder scratch;
  const std::string path = scratch.path() + "/report.wgr";
  report::build_from_records(folder, path, {make_site_resolver()});
  // The open file stays readable once its folder is removed.
  return report::Report(path);
}

// If the report is missing because warpglass was killed, writes it from the records that the run left.
void recover(const std::string& path) try {
  std::optional<AbandonedRun> run;
  if (path.empty()) {
    run = AbandonedRun::at(last_run_path());
  } else if (!fs::exists(path)) {
    for (AbandonedRun& other : AbandonedRun::all()) {
      const bool is_for_it =
          !other.output.empty() && fs::weakly_canonical(other.output) == fs::weakly_canonical(fs::absolute(path));
      if (is_for_it && (!run || fs::last_write_time(other.folder) > fs::last_write_time(run->folder)))
        run = std::move(other);
    }
  }
  if (!run) return;
  // A whole report does not give way to a broken one, even with -f.
  const bool is_named = !run->output.empty() && !fs::exists(run->output);
  std::error_code no_cache;
  const bool was_last = path.empty() || fs::equivalent(last_run_path(), run->folder, no_cache);
  write_report(run->folder, is_named ? run->output : last_run_path(), !is_named, true);
  if (is_named && was_last) remember_last_run(run->output);
  run->discard();
  say(format("recovered the records of a run that was killed{}", is_named ? ", into " + run->output : ""));
} catch (const std::runtime_error&) {
  // The records stay, and can be read where they are.
}

}  // namespace

void check_report_target(const std::string& path, bool replace) {
  if (fs::exists(fs::symlink_status(path))) {
    if (!replace) throw std::runtime_error(format("{} exists. Add -f to replace it", path));
    if (!fs::is_regular_file(path)) throw std::runtime_error(format("{} is not a regular file", path));
  }
  const platform::StagedFile trial(path);
}

void discard_stale_runs() {
  for (const AbandonedRun& run : AbandonedRun::all()) {
    if (run.is_expired()) run.discard();
  }
  try {
    // Without -o it was only the last run, which it now ceases to be.
    if (const auto run = AbandonedRun::at(last_run_path()); run && run->output.empty()) run->discard();
  } catch (const std::system_error&) {
    // There is no cache folder, and so no last run.
  }
}

report::Report write_report(const std::string& records, const std::string& target, bool replace, bool store_sources) {
  platform::StagedFile staged(target);
  note_staged_report(records, staged.path());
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

report::Report open_report(const std::string& path) {
  recover(path);
  const std::string file = path.empty() ? existing_last_run() : path;
  try {
    if (fs::is_directory(file)) return open_records(file);
    if (!fs::exists(file)) throw report::DatabaseError("there is no such file");
    if (!fs::is_regular_file(file)) throw report::DatabaseError("it is not a regular file");
    return import::is_report(file) ? report::Report(file) : import::open_converted(file);
  } catch (const import::Unreadable& error) {
    throw std::runtime_error(format("cannot read {}: {}", file, error.what()));
  } catch (const report::DatabaseError& error) {
    throw std::runtime_error(format("cannot read {}: {}", file, error.what()));
  }
}

void with_report(const std::string& path, const std::function<void(const report::Report&)>& use) {
  const report::Report report = open_report(path);
  try {
    use(report);
  } catch (const report::DatabaseError& error) {
    throw std::runtime_error(format("cannot read {}: {}", path.empty() ? "the last run" : path, error.what()));
  }
}

std::string command_to_show(const std::string& path) {
  if (path.empty()) return "warpglass show";
  return platform::shell_line({"warpglass", "show", path.starts_with('-') ? "./" + path : path});
}

}  // namespace wg::cli
