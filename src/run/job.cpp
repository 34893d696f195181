#include "run/job.h"

#include <filesystem>

#include "base/format.h"
#include "base/text.h"
#include "platform/self.h"
#include "record/launchers.h"

namespace wg::run {
namespace {

// A digest, since a report holds no variables but CUDA's.
std::string job_digest(const record::LauncherVariables& launcher) {
  const std::string allocation = platform::environment_variable("SLURM_JOB_ID").value_or("");
  const std::string job = platform::environment_variable(launcher.job).value_or("");
  if (allocation.empty() && job.empty()) return {};
  return format("{:016x}", std::hash<std::string>()(allocation + " " + job));
}

std::optional<uint64_t> number_in_variable(const char* name) {
  return base::parse_number<uint32_t>(platform::environment_variable(name).value_or(""));
}

}  // namespace

std::optional<JobPlace> place_in_job() {
  const auto found = record::rank_in(platform::environment_variable);
  if (!found) return std::nullopt;
  return JobPlace{found->rank, found->size, job_digest(*found->launcher)};
}

std::string pattern_for_rank(const std::string& pattern, const JobPlace& place, std::string_view usual_extension) {
  if (pattern.empty()) {
    const auto job = number_in_variable("SLURM_JOB_ID");
    return format("warpglass{}.rank{}.wgr", job ? format("-{}", *job) : "", place.rank);
  }
  const auto has = [&](const std::string& part) { return base::contains(pattern, part); };
  // A rank within a host tells ranks apart only together with the host.
  const bool has_rank = has("RANK}") || has("PROCID}") || has("LOCALID}");
  if (has("%p") || (has_rank && (has("%h") || !has("LOCAL")))) return pattern;
  std::filesystem::path path(pattern);
  const std::string extension = path.has_extension() ? path.extension().string() : std::string(usual_extension);
  return path.replace_extension(format(".rank{}{}", place.rank, extension)).string();
}

}  // namespace wg::run
