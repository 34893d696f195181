#include "cli/report_files.h"

#include <filesystem>

#include "base/format.h"
#include "cli/console.h"
#include "cli/import_progress.h"
#include "cli/later_run.h"
#include "import/cache.h"
#include "import/import.h"
#include "platform/machine.h"
#include "platform/words.h"
#include "record/reader.h"
#include "report/copy.h"
#include "run/run_folder.h"
#include "run/site_resolver.h"

namespace wg::cli {
namespace {

namespace fs = std::filesystem;

std::string existing_last_run() {
  std::string path = last_run_path();
  if (fs::exists(platform::through_alias(path))) return path;
  const std::optional<std::string> target = platform::alias_target(path);
  if (!target) throw std::runtime_error("there is no last run yet. Make one with: warpglass PROGRAM");
  throw std::runtime_error(format("the last run was kept in {}, which is gone", *target));
}

report::Report open_records(const std::string& folder) {
  if (record::files_in(folder).empty()) throw report::DatabaseError("it is a folder with no records in it");
  return import::open_temporary(
      [&](const auto& path) { report::build_from_records(folder, path, run::make_site_resolver()); });
}

report::Report open_file(const std::string& file, Reading reading) {
  if (!fs::exists(file)) throw report::DatabaseError("there is no such file");
  if (!fs::is_regular_file(file)) throw report::DatabaseError("it is not a regular file");
  if (!import::is_report(file)) {
    ImportProgress progress(file);
    return import::open_converted(file, [&](double share) { progress.update(share); });
  }
  try {
    return report::Report(file, reading == Reading::whole);
  } catch (const report::Damaged&) {
    return import::open_temporary([&](const std::string& path) { report::salvage_report(file, path); });
  }
}

// Of a run that began after the last run's report was written. Empty if there is none.
std::string latest_records() try {
  const std::string folder = later_run_of(last_run_path()).value_or(report::LaterRun()).records;
  return folder.empty() || record::files_in(folder).empty() ? "" : folder;
} catch (const std::system_error&) {
  return {};  // There is no cache folder, and so no last run.
}

// If the report is missing because warpglass was killed, writes it from the records that the run left.
void recover(const std::string& path) try {
  std::optional<run::AbandonedRun> run;
  const std::string latest = latest_records();
  if (path.empty()) {
    if (!latest.empty()) run = run::AbandonedRun::at(latest);
  } else if (!fs::exists(path)) {
    for (run::AbandonedRun& other : run::AbandonedRun::all()) {
      if (other.is_for(path) && (!run || fs::last_write_time(other.folder) > fs::last_write_time(run->folder)))
        run = std::move(other);
    }
  }
  if (!run) return;
  // A whole report does not give way to a broken one, even with -f.
  const bool is_named = !run->output.empty() && !fs::exists(run->output);
  const std::string target = is_named ? run->output : last_run_path();
  platform::StagedFile staged(target);
  write_report(run->folder, staged);
  staged.publish(!is_named);
  if (!latest.empty() && fs::equivalent(latest, run->folder)) remember_last_run(target);
  // The next run replaces the last, so the records stay for a run that was meant to be kept.
  if (is_named || run->output.empty()) run->discard();
  say(format("recovered the records of a run that was killed{}", is_named ? ", into " + run->output : ""));
} catch (const std::runtime_error&) {
  // The records stay, and can be read where they are.
}

}  // namespace

void discard_stale_runs() {
  for (const run::AbandonedRun& run : run::AbandonedRun::all()) {
    if (run.is_expired()) run.discard();
  }
}

void disown_killed_runs(const std::string& output) try {
  if (output.empty()) return;
  for (const run::AbandonedRun& run : run::AbandonedRun::all()) {
    if (run.is_for(output)) run.disown();
  }
} catch (const std::system_error&) {
  // The run reports what is wrong with that path.
}

report::Report write_report(const std::string& records, const platform::StagedFile& file) {
  run::note_staged_report(records, file.path());
  report::build_from_records(records, file.path(), run::make_site_resolver());
  return report::Report(file.path());
}

void note_run_under_way(const std::string& output, const std::string& records) try {
  if (import::is_report(output)) note_later_run(output, records);
  // Nothing else would lead to them any more.
  if (const std::string killed = latest_records(); !killed.empty() && run::AbandonedRun::at(killed)) {
    say(format("the last run was killed. Its records stay for a week: {}", command_to_show(killed)));
  }
  note_later_run(last_run_path(), records);
} catch (const std::system_error&) {
  // There is no cache folder.
}

std::string last_run_path() { return platform::cache_folder() + "/last.wgr"; }

void remember_last_run(const std::string& path) try {
  const std::string last_run = last_run_path();
  std::error_code missing;
  if (!fs::equivalent(last_run, path, missing)) platform::make_alias(last_run, fs::absolute(path).string());
  forget_later_run(last_run);
} catch (const std::system_error&) {
  // A read-only home is usual in containers and on clusters, and only costs `show` its default.
}

report::Report open_report(const std::string& path, Reading reading) {
  recover(path);
  std::string file = path.empty() ? latest_records() : path;
  if (file.empty()) file = existing_last_run();
  try {
    if (fs::is_directory(file)) return open_records(file);
    const std::string target = platform::through_alias(file);
    report::Report report = open_file(target, reading);
    report.later_run = later_run_of(file);
    if (!report.later_run && platform::alias_target(file))
      report.later_run = later_run_of(fs::canonical(target).string());
    return report;
  } catch (const import::Unreadable& error) {
    throw std::runtime_error(format("cannot read {}: {}", file, error.what()));
  } catch (const report::DatabaseError& error) {
    throw std::runtime_error(format("cannot read {}: {}", file, error.what()));
  }
}

report::Report open_current_report(const std::string& path, Reading reading) {
  report::Report report = open_report(path, reading);
  if (!report.later_run) return report;
  const std::string file = path.empty() ? last_run_path() : path;
  throw std::runtime_error(format(
      "{} is from an earlier run: the one that was to replace it {}. Profile again, or accept it as it is with: {}",
      path.empty() ? "the last report" : path, report.later_run->fate(), command_to_accept(file)));
}

void with_report(const std::string& path, const std::function<void(const report::Report&)>& use) {
  const report::Report report = open_report(path);
  try {
    use(report);
  } catch (const report::Damaged&) {
    throw;  // It names its own file.
  } catch (const report::DatabaseError& error) {
    throw std::runtime_error(format("cannot read {}: {}", path.empty() ? "the last run" : path, error.what()));
  }
}

std::string command_to_show(const std::string& path) {
  if (path.empty()) return "warpglass show";
  return platform::shell_line({"warpglass", "show", path.starts_with('-') ? "./" + path : path});
}

}  // namespace wg::cli
