#include "import/nsys/session.h"

#include "base/containers.h"
#include "base/text.h"
#include "cupti/activity_kinds.h"
#include "import/terminator.h"
#include "platform/child.h"
#include "record/launchers.h"
#include "record/secrets.h"

namespace wg::import {
namespace {

enum NvtxEvent : int64_t {
  mark = 34,
  thread_named = 39,
  push_pop_range = 59,
  start_end_range = 60,
  domain_created = 75
};
enum Severity : int64_t { warning = 2, error = 3 };
constexpr int64_t first_migration_kind = 11;
constexpr PageEvent migrations[] = {PageEvent::host_to_device, PageEvent::device_to_host, PageEvent::device_to_device};
constexpr size_t most_waiting_bytes = size_t{8} << 20;

// A global id packs a machine, a process and a thread, the last two in 24 bits each.
constexpr int64_t id_mask = 0xffffff;
int64_t pid_in(int64_t global_id) { return global_id >> 24 & id_mask; }

// Nsight Systems counts kinds of memory from 0, and CUPTI from 1.
Memory nsys_memory(Maybe kind) { return cupti::memory_of(later_by(kind, 1).value_or(0)); }

}  // namespace

void describe_nsys_gpu(report::Device& device, std::string_view name, std::string_view chip, Maybe hertz,
                       const std::function<Maybe(const AttributeNames&)>& value_of) {
  if (!name.empty()) device.name = name;
  if (!chip.empty()) device.chip = chip;
  if (hertz) device.attributes["clock_rate"] = static_cast<double>(*hertz) * 1e-3;
  for (const AttributeNames& names : attribute_names) {
    if (const Maybe value = value_of(names)) device.attributes[names.ours] = static_cast<double>(*value);
  }
}

NsysSession::NsysSession(Sink& sink) : sink_(sink) { sink.run.tool = "Nsight Systems"; }

void NsysSession::set_command(std::vector<std::string> words) {
  for (std::string& word : words) word = up_to_null(word);
  if (!words.empty() && !words.front().empty())
    sink_.run.command = platform::shell_line(record::without_secrets(words, variables_));
}

void NsysSession::note_variable(std::string_view name, std::string_view value) {
  constexpr size_t most_variables = 1 << 14;
  if (variables_.size() < most_variables) variables_[std::string(name)] = up_to_null(value);
}

Event NsysSession::placed(Event event, Maybe global_thread, Maybe global_process) {
  event.pid = pid_in(global_thread.value_or(global_process.value_or(0)));
  if (global_thread) event.thread = *global_thread & id_mask;
  event.start = later_by(event.start, start_);
  event.end = later_by(event.end, start_);
  last_time_ = std::max({last_time_, event.start, event.end});
  if (const auto gpu = gpu_ids_.find({event.pid, event.device}); gpu != gpu_ids_.end()) event.device = gpu->second;
  return event;
}

void NsysSession::name_process(int64_t global_id, std::string_view name) {
  sink_.name_process(pid_in(global_id), platform::shell_line({up_to_null(name)}));
}

void NsysSession::name_thread(int64_t global_id, std::string_view name) {
  sink_.name_thread(pid_in(global_id), global_id & id_mask, up_to_null(name));
}

void NsysSession::add_diagnostic(Maybe severity, std::string_view text) {
  const bool is_about_cuda = base::contains(text, "CUDA") || base::contains(text, "CUPTI");
  if (severity == error || (severity == warning && is_about_cuda)) sink_.note_message(text);
}

void NsysSession::add_call(const Event& event, std::string_view name, Maybe result) {
  if (!first_call_ || event.start < first_call_) {
    first_call_ = event.start;
    starts_with_profiler_ = name.starts_with("cuProfilerStart") || name.starts_with("cudaProfilerStart");
  }
  sink_.add_call(event, name, result);
}

void NsysSession::add_copy(const Event& event, int64_t kind, int64_t bytes, Maybe source, Maybe destination,
                           Maybe address) {
  if (kind >= first_migration_kind && kind < first_migration_kind + std::ssize(migrations)) {
    sink_.add_page_event(event, migrations[kind - first_migration_kind], address, bytes);
  } else {
    sink_.add_transfer(event, bytes, cupti::direction_of(kind), nsys_memory(source), nsys_memory(destination));
  }
}

void NsysSession::add_fill(const Event& event, int64_t bytes, Maybe memory) {
  sink_.add_transfer(event, bytes, Direction::set, Memory::unknown, nsys_memory(memory));
}

void NsysSession::add_memory_use(Event event, bool is_release, Maybe address, int64_t bytes, Maybe memory) {
  event.end = is_release ? std::exchange(event.start, std::nullopt) : std::nullopt;
  sink_.add_allocation(event, address, bytes, nsys_memory(memory));
}

void NsysSession::add_nvtx(const Event& event, int64_t type, std::string_view name, int64_t domain) {
  if (type == domain_created) domains_[{event.pid, domain}] = name;
  if (type == thread_named && event.thread) sink_.name_thread(event.pid, *event.thread, name);
  if (type != mark && type != push_pop_range && type != start_end_range) return;
  Range range{event, std::string(name), domain, type == mark};
  const bool is_settled = (range.is_mark || event.end) && (domain == 0 || domains_.contains({event.pid, domain}));
  if (is_settled || waiting_bytes_ > most_waiting_bytes) return add_range(std::move(range));
  waiting_bytes_ += sizeof range + name.size();
  waiting_.push_back(std::move(range));
}

void NsysSession::add_range(Range range) {
  if (!range.is_mark && !range.event.end) range.event.end = last_time_;
  sink_.add_range(range.event, range.name,
                  base::value_at(domains_, std::pair(range.event.pid, range.domain)).value_or(""));
}

void NsysSession::finish() {
  for (Range& range : waiting_) add_range(std::move(range));
  sink_.order_launches();
  if (starts_with_profiler_) sink_.writer().add_setting("--profile-from-start", "off");
  const auto place = record::rank_in([&](const char* name) { return base::value_at(variables_, name); });
  if (place) sink_.run.rank = static_cast<int64_t>(place->rank);
}

}  // namespace wg::import
