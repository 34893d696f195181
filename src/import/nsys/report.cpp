// Nsight Systems' own reports. Field numbers were found by comparing published reports with their exports.
#include "base/text.h"
#include "import/message.h"
#include "import/nsys/container.h"
#include "import/nsys/session.h"
#include "import/string_table.h"

namespace wg::import {
namespace {

// An event has its type in field 1, and then one of these.
namespace payload {
enum : uint32_t { nvtx = 102, on_gpu = 107, call = 108, diagnostic = 110, process = 113, memory_use = 123 };
}
// Work on a GPU has one of these.
namespace gpu_work {
enum : uint32_t { kernel = 101, copy = 102, fill = 103, graph = 107 };
}
namespace event_type {
enum : int64_t { kernel = 79, memory = 80, cpu_fault = 119, gpu_fault = 120, copy = 142, cuda_call = 152 };
}
enum CallClass : int64_t { runtime_call = 0, driver_call = 1 };

// Earlier than this, a time does not count from 1970.
constexpr int64_t year_2001 = 1'000'000'000'000'000'000;

// Up to 2025, the session lists offsets between numbered clocks. Three lead from its start to UTC.
Maybe start_by_offsets(const Message& session) {
  constexpr std::pair<int64_t, int64_t> steps[] = {{7, 1}, {1, 3}, {3, 9}};
  uint64_t start = 0;
  size_t found = 0;
  for (const std::string_view bytes : session[16].all(1)) {
    const Message conversion(bytes);
    const std::pair clocks(conversion.integer(1).value_or(0), conversion.integer(2).value_or(0));
    if (std::ranges::count(steps, clocks) == 0) continue;
    const std::string_view text = conversion.bytes(5);
    start -= base::parse_number<uint64_t>(text).value_or(base::parse_number<int64_t>(text).value_or(0));
    ++found;
  }
  return found == std::size(steps) && static_cast<int64_t>(start) > year_2001 ? Maybe(start) : std::nullopt;
}

// Later releases pair readings of clocks. One lone pair is of UTC and the clock that the session's start is given on.
Maybe start_by_readings(const Message& session, const Message& conversions) {
  for (const std::string_view bytes : conversions[2].all(1)) {
    const std::vector<std::string_view> samples = Message(bytes).all(3);
    if (samples.size() != 1) continue;
    const Message readings = Message(samples.front())[1];
    const Maybe utc = readings.integer(1), steady = readings.integer(2);
    if (utc > year_2001 && steady > 0 && steady < year_2001)
      return later_by(utc.value_or(0) - steady.value_or(0), session.integer(17));
  }
  return std::nullopt;
}

class NsysReportReader {
 public:
  NsysReportReader(const std::string& path, Sink& sink) : sink_(sink), file_(path, sink), session_(sink) {}

  void read() {
    read_session(Message(file_.session()));
    int64_t next_id = 0;
    file_.visit_strings([&](std::string_view text) { strings_.add(next_id++, text); });
    file_.visit_descriptions([&](std::string_view frame) {
      for_each_field(frame, 1, [&](std::string_view item) { read_description(Message(item)); });
    });
    file_.visit_events([&](std::string_view event) { read_event(Message(event)); });
    session_.finish();
    sink_.note_left_out(evidence::LeftOut::graphs, graphs_);
    sink_.note_left_out(evidence::LeftOut::page_faults, page_faults_);
  }

 private:
  void read_session(const Message& session) {
    const std::string conversions = file_.section("Time Conversion Data");
    const Maybe start = start_by_offsets(session);
    session_.set_start((start ? start : start_by_readings(session, Message(conversions))).value_or(0));
    const Message options = session[2];
    const Message program = options[26];
    sink_.run.host = options.bytes(9);
    sink_.run.directory = program.bytes(12);
    std::vector<std::string> command{std::string(program.bytes(10))};
    for (const std::string_view argument : program.all(11)) command.emplace_back(argument);
    for (const std::string_view bytes : program.all(30)) {
      const Message variable(bytes);
      session_.note_variable(variable.bytes(1), variable.bytes(2));
    }
    session_.set_command(command);
  }

  // A thread's name, or a machine with its GPUs.
  void read_description(const Message& item) {
    if (const Maybe thread = item.integer(4)) return session_.name_thread(*thread, strings_[item.integer(2)]);
    const Message machine = item[2];
    for (const std::string_view bytes : machine.all(7)) {
      const Message gpu(bytes);
      describe_nsys_gpu(sink_.device(gpu.integer(1).value_or(0)), gpu.bytes(2), gpu.bytes(7), gpu.integer(13),
                        [&](const AttributeNames& names) { return gpu.integer(names.nsys_field); });
    }
    for (const std::string_view bytes : machine.all(1)) {
      const Message gpu(bytes);
      describe_nsys_gpu(sink_.device(gpu.integer(24).value_or(0)), gpu.bytes(1), "", {},
                        [&](const AttributeNames& names) { return gpu.integer(names.old_nsys_field); });
    }
    for (const std::string_view bytes : machine.all(9)) {
      const Message view(bytes);
      if (const Maybe gpu = view.integer(1))
        session_.map_gpu(view.integer(3).value_or(0), view.integer(2).value_or(0), *gpu);
    }
  }

  void read_event(const Message& event) {
    if (event.has(payload::on_gpu)) return read_gpu_work(event[payload::on_gpu]);
    const int64_t type = event.integer(1).value_or(0);
    if (type == event_type::cpu_fault || type == event_type::gpu_fault) {
      ++page_faults_;
    } else if (event.has(payload::call)) {
      read_call(event[payload::call]);
    } else if (event.has(payload::nvtx)) {
      read_nvtx(event[payload::nvtx]);
    } else if (event.has(payload::memory_use)) {
      read_memory_use(event[payload::memory_use]);
    } else if (event.has(payload::process)) {
      read_process(event[payload::process]);
    } else if (event.has(payload::diagnostic)) {
      const Message diagnostic = event[payload::diagnostic];
      session_.add_diagnostic(diagnostic.integer(3), diagnostic.bytes(4));
    } else if (type == event_type::kernel || type == event_type::memory || type == event_type::copy ||
               type == event_type::cuda_call) {
      sink_.note_damage(
          "it has CUDA events in a layout that is not known, which nsys export --type sqlite can convert");
    }
  }

  void read_gpu_work(const Message& work) {
    const Event event = session_.placed({.start = work.integer(1),
                                         .end = work.integer(2),
                                         .correlation = work.integer(3),
                                         .device = work.integer(4),
                                         .context = work.integer(5),
                                         .stream = work.integer(6)},
                                        {}, work.integer(8));
    if (work.has(gpu_work::kernel)) {
      const Message kernel = work[gpu_work::kernel];
      sink_.add_launch(event, {.name = strings_[kernel.has(3) ? kernel.integer(3) : kernel.integer(1)],
                               .grid = {kernel.integer(10), kernel.integer(11), kernel.integer(12)},
                               .block = {kernel.integer(13), kernel.integer(14), kernel.integer(15)},
                               .registers_per_thread = kernel.integer(21),
                               .static_shared_bytes = kernel.integer(16),
                               .dynamic_shared_bytes = kernel.integer(17),
                               .local_bytes_per_thread = kernel.integer(18)});
    } else if (work.has(gpu_work::copy)) {
      const Message copy = work[gpu_work::copy];
      session_.add_copy(event, copy.integer(2).value_or(0), copy.integer(1).value_or(0), copy.integer(4),
                        copy.integer(5), copy.integer(12));
    } else if (work.has(gpu_work::fill)) {
      const Message fill = work[gpu_work::fill];
      session_.add_fill(event, fill.integer(1).value_or(0), fill.integer(4));
    } else if (work.has(gpu_work::graph)) {
      ++graphs_;
    }
  }

  // Calls of other libraries, and the profiler's own work, have other classes.
  void read_call(const Message& call) {
    if (call.integer(6) != runtime_call && call.integer(6) != driver_call) return;
    const Event event{.start = call.integer(1), .end = call.integer(2), .correlation = call.integer(3)};
    session_.add_call(session_.placed(event, call.integer(13), {}), strings_[call.integer(7)], call.integer(8));
  }

  void read_nvtx(const Message& nvtx) {
    const Event event = session_.placed({.start = nvtx.integer(2), .end = nvtx.integer(10)}, nvtx.integer(9), {});
    const std::string_view name = nvtx.has(12) ? std::string_view(strings_[nvtx.integer(12)]) : nvtx.bytes(7);
    session_.add_nvtx(event, nvtx.integer(1).value_or(0), name, nvtx.integer(13).value_or(0));
  }

  void read_memory_use(const Message& use) {
    session_.add_memory_use(session_.placed({.start = use.integer(1), .device = use.integer(3)}, {}, use.integer(5)),
                            use.integer(10) > 0, use.integer(6), use.integer(8).value_or(0), use.integer(9));
  }

  // The program that was started has its launcher's name.
  void read_process(const Message& process) {
    const std::string_view name = process.bytes(6), path = process.bytes(5);
    const std::string_view best = name.empty() || name == "nsys-launcher" ? path : name;
    if (!best.empty()) session_.name_process(process.integer(2).value_or(0), best);
  }

  Sink& sink_;
  NsysContainer file_;
  NsysSession session_;
  StringTable strings_;
  uint64_t graphs_ = 0;
  uint64_t page_faults_ = 0;
};

}  // namespace

void read_nsys_report(const std::string& path, Sink& sink) { NsysReportReader(path, sink).read(); }

}  // namespace wg::import
