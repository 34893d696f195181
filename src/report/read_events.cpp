#include <cmath>

#include "platform/child.h"
#include "report/internal.h"
#include "report/pauses.h"
#include "report/record_file.h"

namespace wg::report {
namespace {

class EventReader {
 public:
  EventReader(RecordFile& file, RunRow& run, LaunchOrder& launches, StacksOfCalls& stacks, Writer& writer)
      : file_(file), run_(run), launches_(launches), stacks_(stacks), writer_(writer) {}

  void read() {
    while (const auto frame = file_.reader.next()) add(*frame);
    calls_.flush();
    transfers_.flush();
    if (file_.reader.damaged()) writer_.add_evidence(evidence::RecordsDamaged{}, file_.process, last_time_);
    if (file_.process) finish_process();
  }

 private:
  void add(const record::Frame& frame) {
    using record::Kind;
    ++frames_;
    if (frame.kind == Kind::evidence) return add(frame.as<record::Evidence>(), frame.facts());
    if (frame.kind == Kind::stack) return file_.stacks.push_back(frame);
    if (!file_.process) return;
    switch (frame.kind) {
      case Kind::process: return add(frame.as<record::Process>(), frame.words());
      case Kind::device: return add(frame.as<record::Device>(), frame.metrics());
      case Kind::launch: return add_event(frame.as<record::Launch>());
      case Kind::launch_stack: return add(frame.as<record::LaunchStack>());
      case Kind::api_call: return add_event(frame.as<record::ApiCall>());
      case Kind::transfer: return add_event(frame.as<record::Transfer>());
      case Kind::allocation: return add_event(frame.as<record::Allocation>());
      case Kind::range_start: return add_event(frame.as<record::RangeStart>());
      case Kind::range_end: return add_event(frame.as<record::RangeEnd>());
      case Kind::unified_memory: return add_event(frame.as<record::UnifiedMemory>());
      case Kind::cubin: file_.cubins[frame.as<record::Cubin>().id] = frame.tail; return;
      case Kind::source_file: return file_.sources.push_back(frame);
      case Kind::sample: file_.samples.push_back(frame); [[fallthrough]];
      case Kind::launch_metrics:
      case Kind::assumed_metrics:
      case Kind::site_base:
      case Kind::site_metrics: file_.frames_with_metrics = frames_; return;
      default: return;  // Written by a later release.
    }
  }

  template <class Event>
  void add_event(Event event) {
    if (pauses_.cut_from(event)) add(event);
  }

  void add(const record::Process& process, const std::vector<std::string_view>& words) {
    process_ = {process_id_, process.pid, process.parent_pid, process.start,
                platform::shell_line({words.begin(), words.end()})};
  }

  void add(const record::Device& record, std::span<const record::Metric> attributes) {
    Device device{record.ordinal, std::string(text(record.name)), std::string(text(record.chip))};
    for (const record::Metric& attribute : attributes) {
      if (std::isfinite(attribute.value)) device.attributes[std::string(text(attribute.name))] = attribute.value;
    }
    devices_[record.ordinal] = writer_.device_id(device);
  }

  void add(const record::Launch& launch) {
    file_.interim_launches.erase(launch.key);
    if (launch.revision != 0) file_.interim_launches[launch.key] = launch;
    const Id kernel =
        kernels_.get(file_.reader, launch.mangled_name, [&](auto name) { return writer_.kernel_id(name); });
    LaunchRow row{
        {process_id_, if_known(launch.start)}, kernel, launch.timing, launch.key.node, if_known(launch.graph)};
    place(row, launch.key.correlation, launch);
    if (!name_of(launch.timing).empty() && launch.end >= launch.start) row.end_ns = seen(launch.end);
    if (row.end_ns && launch.timing != record::Timing::replayed) row.duration_ns = launch.end - launch.start;
    const auto sizes = [](Shape shape) {
      return std::tuple(if_known(shape[0]), if_known(shape[1]), if_known(shape[2]));
    };
    std::tie(row.grid_x, row.grid_y, row.grid_z) = sizes(launch.grid);
    std::tie(row.block_x, row.block_y, row.block_z) = sizes(launch.block);
    row.registers_per_thread = if_known(launch.registers_per_thread);
    if (row.grid_x) {
      row.static_shared_bytes = launch.static_shared_bytes;
      row.dynamic_shared_bytes = launch.dynamic_shared_bytes;
      row.local_bytes_per_thread = launch.local_bytes_per_thread;
    }
    if (launch.same_metrics_as != record::LaunchKey{})
      row.same_metrics_as = launches_.reference_to(process_id_, launch.same_metrics_as);
    launches_.add(row);
  }

  void add(const record::LaunchStack& call) {
    stacks_.add({process_id_, static_cast<int64_t>(call.correlation), call.stack});
  }

  void place(EventColumns& row, uint64_t correlation, const auto& work) {
    row.correlation = correlation;
    row.device = device(work.device);
    row.context = work.context;
    row.stream = work.stream;
  }

  void add(const record::ApiCall& call) {
    ApiCallRow row{span_of(call), string(call.name), std::min(call.api, record::Api::unknown), call.result};
    row.thread = call.thread;
    row.correlation = call.correlation;
    calls_.add(row);
  }

  void add(const record::Transfer& copy) {
    TransferRow row{span_of(copy), copy.bytes, copy.direction, copy.source, copy.destination};
    place(row, copy.correlation, copy);
    transfers_.add(row);
  }

  void add(const record::Allocation& block) {
    EventColumns where{.process = process_id_, .correlation = block.correlation};
    if (!is_on_host(block.memory)) where.device = device(block.device);
    writer_.add(AllocationRow{where, seen(block.time), block.address, block.bytes, block.memory});
  }

  void add(const record::RangeStart& range) {
    database_.insert("range_start", range.id, range.thread, seen(range.time), string(range.name),
                     range.domain == 0 ? std::nullopt : std::optional(string(range.domain)));
  }

  void add(const record::RangeEnd& range) { database_.insert("range_end", range.id, seen(range.time)); }

  void add(const record::UnifiedMemory& event) {
    UnifiedMemoryRow row{span_of(event), event.event, event.address, event.amount};
    row.device = device(event.device);
    writer_.add(row);
  }

  void add(const record::Evidence& record, const evidence::Facts& facts) {
    const std::string_view topic = text(record.topic);
    if (topic == evidence::RunStart::topic) {
      const auto start = evidence::from_facts<evidence::RunStart>(facts);
      file_.process.reset();
      run_ = {start.backend, start.mode, start.tool, start.host, start.directory, start.program, start.command};
      run_.rank = start.rank;
      run_.start_ns = record.time;
    } else if (!file_.process && topic == evidence::Setting::topic) {
      const auto setting = evidence::from_facts<evidence::Setting>(facts);
      writer_.add_setting(setting.name, setting.value);
    } else if (!file_.process && topic == evidence::RunEnd::topic) {
      const auto end = evidence::from_facts<evidence::RunEnd>(facts);
      run_.end_ns = record.time;
      run_.exit_status = end.status;
      run_.signal = end.signal;
    } else {
      writer_.add_evidence(topic, facts, file_.process, record.time);
    }
  }

  void finish_process() {
    writer_.add(process_);
    launches_.flush();
    for (const auto& [key, launch] : file_.interim_launches) {
      const uint64_t blocks = uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
      writer_.add_evidence(evidence::LaunchCutShort{text(launch.mangled_name), launch.blocks_finished, blocks},
                           file_.process, launch.start);
    }
    for (size_t index = 0; index < record::tally_names.size(); ++index) {
      const uint64_t total = file_.reader.total(static_cast<record::Tally>(index));
      if (total != 0) writer_.add_tally(process_id_, record::tally_names[index], total);
    }
    Statement range = database_.prepare(R"(
        SELECT start_ns, max(start_ns, coalesce(end_ns, ?)), thread, name, domain
        FROM range_start LEFT JOIN range_end USING (id))");
    for (range.with(last_time_); range.step();) {
      const EventColumns when{process_id_, range.integer(0), range.integer(1), std::nullopt, range.integer(2)};
      writer_.add(NvtxRangeRow{when, range.integer(3), range.optional_integer(4)});
    }
    database_.execute("DELETE FROM range_start; DELETE FROM range_end");
    for (const auto& [ordinal, id] : placeholders_) replace_placeholder(ordinal, id);
  }

  // An event may come before its device's record. It names a placeholder until the end of the file.
  Id device(uint32_t ordinal) {
    if (const auto known = devices_.find(ordinal); known != devices_.end()) return known->second;
    return placeholders_[ordinal] = -1 - Id{ordinal};
  }

  void replace_placeholder(uint32_t ordinal, Id placeholder) {
    for (const std::string table : {"launch", "transfer", "allocation", "unified_memory"}) {
      database_.prepare("UPDATE " + table + " SET device = nullif(?, 0) WHERE device = ?")
          .run(devices_[ordinal], placeholder);
    }
  }

  std::string_view text(record::TextId id) const { return file_.reader.text(id); }
  Id string(record::TextId id) {
    return strings_.get(file_.reader, id, [&](auto content) { return writer_.string_id(content); });
  }
  uint64_t seen(uint64_t time) {
    last_time_ = std::max(last_time_, time);
    return time;
  }
  // An event that lost one of its times counts, but takes no time.
  EventColumns span_of(const auto& event) {
    return {process_id_, event.start, event.start == 0 ? 0 : seen(std::max(event.start, event.end))};
  }

  RecordFile& file_;
  RunRow& run_;
  LaunchOrder& launches_;
  StacksOfCalls& stacks_;
  Writer& writer_;
  Database& database_ = Internal::database(writer_);
  const Id process_id_ = file_.process.value_or(0);
  const Pauses pauses_{file_.path, file_.reader};
  ProcessRow process_{process_id_};
  BatchInsert<ApiCallRow> calls_{database_};
  BatchInsert<TransferRow> transfers_{database_};
  TextRows strings_;
  TextRows kernels_;
  std::map<uint32_t, Id> devices_;
  std::map<uint32_t, Id> placeholders_;
  uint64_t frames_ = 0;
  uint64_t last_time_ = 0;
};

}  // namespace

void read_events(RecordFile& file, RunRow& run, LaunchOrder& launches, StacksOfCalls& stacks, Writer& writer) {
  EventReader(file, run, launches, stacks, writer).read();
}

}  // namespace wg::report
