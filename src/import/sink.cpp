#include "import/sink.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/format.h"
#include "base/text.h"
#include "gpu/architecture.h"
#include "record/secrets.h"

namespace wg::import {
namespace {

using report::if_known;

constexpr size_t most_messages = 8;
constexpr size_t longest_message = 300;
constexpr size_t most_devices = 4096;
constexpr size_t longest_kernel_name = size_t{1} << 20;
constexpr size_t most_threads = size_t{1} << 18;
constexpr size_t longest_thread_name = 256;
constexpr int64_t most_summed_launches = 2'000'000;
// Sums of such values stay finite.
constexpr double largest_count = 1e100;

// CUPTI writes 0 for a time that it lost.
bool has_span(const Event& event) {
  int64_t length = 0;
  return event.start && event.end && !__builtin_sub_overflow(*event.end, *event.start, &length) && length >= 0 &&
         (event.start != 0 || event.end != 0);
}

Maybe if_size(Maybe value) { return value >= 0 && value <= int64_t{UINT32_MAX} ? value : std::nullopt; }

// "cudaMalloc" for "cudaMalloc_v3020": the suffix is the release of CUDA that brought the call.
std::string_view without_release(std::string_view name) {
  const size_t suffix = name.rfind("_v");
  const bool has_release = suffix != std::string_view::npos && name.size() >= suffix + 6 &&
                           name.find_first_not_of("0123456789", suffix + 2) == std::string_view::npos;
  return has_release ? name.substr(0, suffix) : name;
}

// PyTorch's emit_nvtx gives each range of an operator a name of its own: "aten::add, seq = 7, op_id = 91, sizes =
// [[4]]".
std::string_view without_serial_numbers(std::string_view name) {
  for (size_t comma = 0; (comma = name.find(", ", comma)) != std::string_view::npos; comma += 2) {
    for (const std::string_view field : {"seq = ", "seq=", "stashed seq", "op_id = ", "sizes = ", "input_op_ids = "}) {
      if (name.substr(comma + 2).starts_with(field)) return name.substr(0, comma);
    }
  }
  return name;
}

}  // namespace

Maybe whole_number(std::optional<double> value) {
  if (!value || !(std::abs(*value) < 0x1p63)) return std::nullopt;
  return std::llround(*value);
}

Maybe later_by(Maybe time, Maybe nanoseconds) {
  int64_t sum = 0;
  if (!time || !nanoseconds || __builtin_add_overflow(*time, *nanoseconds, &sum)) return std::nullopt;
  return sum;
}

void Sink::name_process(int64_t pid, std::string_view command) {
  commands_[pid] = record::line_without_secrets(command);
}

void Sink::name_thread(int64_t pid, int64_t thread, std::string_view name) {
  if (!name.empty() && thread_names_.size() < most_threads)
    thread_names_[{pid, thread}] = name.substr(0, longest_thread_name);
}

void Sink::change_pid(int64_t from, int64_t to) {
  store_thread_names();
  auto process = process_ids_.extract(from);
  if (process.empty()) return;
  process.key() = to;
  process_ids_.insert(std::move(process));
}

report::Device& Sink::device(int64_t ordinal) {
  if (devices_.size() > most_devices) throw Unreadable(format("it names over {} GPUs", most_devices));
  return devices_.try_emplace(ordinal, report::Device{ordinal}).first->second;
}

Id Sink::process_id(int64_t pid) {
  return process_ids_.try_emplace(pid, static_cast<Id>(process_ids_.size() + 1)).first->second;
}

Maybe Sink::device_id(Maybe ordinal) {
  if (!ordinal) return std::nullopt;
  device(*ordinal);
  return device_ids_.try_emplace(*ordinal, static_cast<Id>(device_ids_.size() + 1)).first->second;
}

// An event that lost a time counts, but takes none.
report::EventColumns Sink::columns_of(const Event& event) {
  const int64_t start = event.start.value_or(0);
  if (event.thread && threads_.size() < most_threads) threads_.insert({event.pid, *event.thread});
  return {process_id(event.pid), start,        has_span(event) ? event.end : start,
          event.correlation,     event.thread, device_id(event.device),
          event.context,         event.stream};
}

Id Sink::add_launch(const Event& event, const KernelRun& kernel) {
  const std::pair position(event.correlation, event.start);
  is_in_order_ &= std::exchange(last_position_, position) <= position;
  const std::string_view name = kernel.name.empty() ? "(unnamed)" : kernel.name.substr(0, longest_kernel_name);
  report::LaunchRow row{columns_of(event), writer_.kernel_id(name), kernel.timing};
  row.duration_ns = has_span(event) ? event.end.value_or(0) - event.start.value_or(0) : whole_number(kernel.duration);
  if (!has_span(event)) row.start_ns = row.end_ns = std::nullopt;
  if (row.duration_ns < 0) row.duration_ns.reset();
  if (!row.duration_ns && kernel.timing == record::Timing::traced) time_check_.add_untimed(name);
  if (kernel.timing == record::Timing::traced && !kernel.is_from_device) time_check_.add(row, name);
  row.same_metrics_as = kernel.same_metrics_as;
  const auto sizes = [](const auto& shape) {
    return std::tuple(if_size(shape[0]), if_size(shape[1]), if_size(shape[2]));
  };
  std::tie(row.grid_x, row.grid_y, row.grid_z) = sizes(kernel.grid);
  std::tie(row.block_x, row.block_y, row.block_z) = sizes(kernel.block);
  row.registers_per_thread = if_size(kernel.registers_per_thread);
  row.static_shared_bytes = if_size(kernel.static_shared_bytes);
  row.dynamic_shared_bytes = if_size(kernel.dynamic_shared_bytes);
  row.local_bytes_per_thread = if_size(kernel.local_bytes_per_thread);
  return writer_.add(row);
}

Id Sink::add_launches(const Event& event, KernelRun kernel, const Summed& summed) {
  const int64_t count = std::max<int64_t>(summed.count, 1);
  if (count > most_summed_launches - summed_launches_) {
    throw Unreadable("it sums up over 2 million launches. Open the file that the profiler's -o writes");
  }
  summed_launches_ += count;
  has_made_up_launches_ |= count > 1;
  // The shortest and the longest come last. The others share the rest in whole nanoseconds, so that the total is kept.
  const bool has_ends = summed.total && summed.shortest >= 0.0 && summed.longest >= summed.shortest;
  std::vector<double> ends;
  if (has_ends && count > 2) ends.push_back(std::round(summed.shortest.value_or(0)));
  if (has_ends && count > 1) ends.push_back(std::round(summed.longest.value_or(0)));
  const int64_t others = count - std::ssize(ends);
  const double rest = std::max(0.0, summed.total.value_or(0) - std::accumulate(ends.begin(), ends.end(), 0.0));
  const auto until = [&](int64_t index) {
    return std::round(rest * static_cast<double>(index) / static_cast<double>(others));
  };
  for (int64_t index = 0; index < count; ++index) {
    if (summed.total) kernel.duration = index < others ? until(index + 1) - until(index) : ends[index - others];
    const Id launch = add_launch(event, kernel);
    if (index == 0) kernel.same_metrics_as = launch;
  }
  return kernel.same_metrics_as.value_or(0);
}

void Sink::order_launches() {
  const bool one_process = process_ids_.size() <= 1;
  if (!one_process || !is_in_order_) writer_.order_launches(one_process);
}

void Sink::add_metric(Id launch, std::string_view name, double value, Origin origin) {
  if (std::abs(value) < largest_count) writer_.set_metric(launch, writer_.metric_id(name, origin), value);
}

void Sink::add_site(Id launch, std::string_view function, uint64_t offset, const report::Disassembly& code,
                    const MetricValues& counts) {
  if (counts.empty()) return;
  const Id instruction = writer_.instruction_id(function, offset, "sass", code);
  for (const auto& [name, value] : counts) {
    if (std::abs(value) < largest_count)
      writer_.add_count(launch, instruction, writer_.metric_id(name, Origin::measured), value);
  }
}

void Sink::add_call(const Event& event, std::string_view name, Maybe result) {
  const bool is_driver = name.starts_with("cu") && !name.starts_with("cuda");
  writer_.add(report::ApiCallRow{columns_of(event), writer_.string_id(without_release(name)),
                                 is_driver ? record::Api::driver : record::Api::runtime, result});
}

void Sink::add_transfer(const Event& event, int64_t bytes, Direction direction, Memory source, Memory destination) {
  writer_.add(report::TransferRow{columns_of(event), std::max<int64_t>(bytes, 0), direction, source, destination});
}

void Sink::add_totals(std::string_view kind, std::string_view name, const Summed& summed) {
  const auto whole = [](std::optional<double> time) {
    return static_cast<uint64_t>(std::max<int64_t>(whole_number(time).value_or(0), 0));
  };
  writer_.add_evidence(evidence::ActivityTotal{kind, without_release(name), static_cast<uint64_t>(summed.count),
                                               whole(summed.total), whole(summed.longest)});
}

void Sink::add_range(const Event& event, std::string_view name, std::string_view domain) {
  writer_.add(report::NvtxRangeRow{columns_of(event), writer_.string_id(without_serial_numbers(name)),
                                   domain.empty() ? Maybe() : writer_.string_id(domain)});
}

void Sink::add_allocation(const Event& event, Maybe address, int64_t bytes, Memory memory) {
  if (bytes <= 0) return;
  const auto where = columns_of({.pid = event.pid, .device = report::is_on_host(memory) ? std::nullopt : event.device});
  if (event.start) writer_.add(report::AllocationRow{where, event.start, address, bytes, memory});
  if (event.end) writer_.add(report::AllocationRow{where, event.end, address, -bytes, memory});
}

void Sink::add_page_event(const Event& event, PageEvent kind, Maybe address, int64_t amount) {
  writer_.add(report::UnifiedMemoryRow{columns_of(event), kind, address, amount});
}

void Sink::note_damage(std::string_view problem) {
  if (!std::exchange(is_damaged_, true)) writer_.add_evidence(evidence::FileDamaged{problem});
}

void Sink::note_message(std::string_view text) {
  if (messages_++ >= most_messages) return;
  writer_.add_evidence(evidence::ImportMessage{
      record::line_without_secrets(text.substr(0, std::min(text.find('\n'), longest_message)))});
}

void Sink::note_left_out(evidence::LeftOut kind, uint64_t count) {
  if (count > 0) writer_.add_evidence(evidence::ImportPartial{kind, count});
}

void Sink::store_thread_names() {
  for (const auto& [thread, name] : std::exchange(thread_names_, {})) {
    if (threads_.contains(thread))
      writer_.add_evidence(evidence::ThreadName{thread.second, name}, process_id(thread.first));
  }
}

void Sink::finish() {
  on_progress(1);
  store_thread_names();
  // Damage would explain any odd times.
  if (!is_damaged_) time_check_.write_evidence(writer_);
  if (has_made_up_launches_) note_left_out(evidence::LeftOut::single_launches, summed_launches_);
  for (const auto& [pid, id] : process_ids_) {
    writer_.add(report::ProcessRow{.id = id, .pid = if_known(pid), .command = commands_[pid]});
    if (run.command.empty() && id == 1) run.command = commands_[pid];
  }
  // The writer numbers devices as they come, which must be the order in which events first named them.
  std::map<Id, int64_t> ordinals;
  for (const auto& [ordinal, id] : device_ids_) ordinals[id] = ordinal;
  for (const auto& [id, ordinal] : ordinals) {
    report::Device& used = devices_.at(ordinal);
    std::erase_if(used.attributes, [](const auto& attribute) { return !std::isfinite(attribute.second); });
    // Traces do not record what the driver keeps of each block's shared memory, which occupancy depends on.
    if (const auto major = used.attributes.find("compute_capability_major"); major != used.attributes.end()) {
      used.attributes.try_emplace(
          "reserved_shared_memory_per_block",
          gpu::traits_of(gpu::architecture_of(std::clamp(major->second, 0.0, 99.0), 0)).reserved_shared_memory);
    }
    writer_.device_id(used);
  }
  run.program = run.command.substr(0, run.command.find(' '));
  writer_.add(run);
  for (const auto& [option, values] : {std::pair("--section", &run.sections), {"--metrics", &run.named_metrics}}) {
    if (const std::string list = base::joined(*values, ","); !list.empty()) writer_.add_setting(option, list);
  }
  writer_.add_evidence(evidence::Imported{run.tool});
  writer_.finish();
}

}  // namespace wg::import
