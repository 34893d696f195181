// The PyTorch profiler's traces, which are of one process. Its events on a GPU have the device for a pid.

#include "base/table.h"
#include "base/text.h"
#include "gpu/constants.h"
#include "import/nvprof/vocabulary.h"
#include "import/pytorch/json_records.h"
#include "import/readers.h"
#include "report/frame_spans.h"

namespace wg::import {
namespace {

constexpr std::string_view operators_domain = "operators";

Maybe whole_in(std::string_view text) {
  const Maybe exact = base::parse_number<int64_t>(text);
  return exact ? exact : whole_number(base::parse_number<double>(text));
}

Maybe nanoseconds_of(std::string_view microseconds) {
  const size_t point = std::min(microseconds.find('.'), microseconds.size());
  const Maybe whole = base::parse_number<int64_t>(microseconds.substr(0, point));
  if (whole >= 0 && whole < INT64_MAX / 1000 && microseconds.find_first_of("eE-") == std::string_view::npos) {
    const double fraction = base::parse_number<double>(microseconds.substr(point)).value_or(0);
    return later_by(whole.value_or(0) * 1000, whole_number(fraction * 1000));
  }
  const auto value = base::parse_number<double>(microseconds);
  return value ? whole_number(*value * 1000) : std::nullopt;
}

// PyTorch leaves out the folder that a package is installed in, which is what tells a library from the program.
std::string with_package_folder(std::string_view path) {
  constexpr std::string_view packages[] = {"accelerate",        "deepspeed", "diffusers", "lightning",  "numpy",
                                           "pytorch_lightning", "timm",      "torch",     "torchaudio", "torchvision",
                                           "transformers",      "triton",    "vllm"};
  if (std::ranges::count(packages, path.substr(0, path.find_first_of("/\\"))) == 0) return std::string(path);
  return ".../site-packages/" + base::replaced(path, "\\", "/");
}

// From "train.py(12): step", or a module's name such as "nn.Module: Linear_0".
report::Frame python_frame(std::string_view name) {
  const size_t close = name.rfind("): ");
  const size_t open = name.rfind('(', close);
  const Maybe line = close == std::string_view::npos || open == std::string_view::npos
                         ? std::nullopt
                         : base::parse_number<int64_t>(name.substr(open + 1, close - open - 1));
  if (!line) return {"python", std::string(name)};
  return {"python", std::string(name.substr(close + 3)), with_package_folder(name.substr(0, open)),
          std::max<int64_t>(*line, 0)};
}

class PytorchReader {
 public:
  explicit PytorchReader(Sink& sink) : sink_(sink), spans_(sink.writer()) {}

  bool read(Input& input) {
    const JsonOutcome outcome = read_json_records(input, [&](std::string_view list, const JsonRecord& record) {
      if (list == "traceEvents") read_event(record);
      if (list == "deviceProperties") read_device(record);
    });
    // Text that only starts like JSON may be a program's output, with ncu's CSV after it.
    if (!outcome.has_events && !has_events_) {
      if (outcome.problem.empty()) throw Unreadable("it is JSON, but not a PyTorch trace: it has no traceEvents");
      return false;
    }
    if (outcome.rest.get("otherData.writer") == "warpglass") {
      throw Unreadable("it is a trace that warpglass wrote for Perfetto. Open the report that it was made from");
    }
    if (!outcome.problem.empty()) sink_.note_damage(outcome.problem);
    sink_.run.tool = "PyTorch";
    sink_.run.host = outcome.rest.get("host_name");
    sink_.run.rank = whole_in(outcome.rest.get("distributedInfo.rank"));
    sink_.note_left_out(evidence::LeftOut::bad_events, outcome.bad_events);
    if (!has_counters_) sink_.order_launches();
    spans_.give_to_launches(operators_domain);
    // In newer traces, times count from this one, which may stand after the events.
    if (const Maybe base = whole_in(outcome.rest.get("baseTimeNanoseconds"))) sink_.writer().shift_times(*base);
    sink_.change_pid(0, pid_.value_or(0));
    return true;
  }

 private:
  void read_device(const JsonRecord& record) {
    report::Device& device = sink_.device(whole_in(record.get("id")).value_or(0));
    device.name = record.get("name");
    for (const AttributeNames& names : attribute_names) {
      if (const auto value = base::parse_number<double>(record.get(names.pytorch)))
        device.attributes[names.ours] = *value;
    }
    if (const auto threads = base::parse_number<double>(record.get("maxThreadsPerMultiprocessor"))) {
      device.attributes["max_warps_per_multiprocessor"] = *threads / gpu::warp_size;
    }
  }

  void read_event(const JsonRecord& record) {
    const std::string_view phase = record.get("ph");
    has_events_ |= !phase.empty();
    if (phase == "M" && record.get("name") == "thread_name") read_thread_name(record);
    if (phase != "X") return;
    Event event{.start = nanoseconds_of(record.get("ts")), .correlation = whole_in(record.get("args.correlation"))};
    event.end = later_by(event.start, nanoseconds_of(record.get("dur")));
    // Releases before 2022 have "Kernel", "Memcpy", "Memset", "Runtime" and "Operator".
    const std::string category = base::fold(record.get("cat"));
    if (category == "kernel") return read_kernel(record, on_device(event, record));
    if (category == "pythonfunction") return add_frame(record, event, record.get("name"), false);
    if (category == "cudaprofilerrange") return read_counters(record);
    if (category.ends_with("memcpy") || category.ends_with("memset"))
      return read_copy(record, on_device(event, record));

    const bool is_call = category.ends_with("runtime") || category == "cudadriver";
    const bool is_operator = category == "cpuop" || category == "operator";
    if (!is_call && !is_operator && category != "userannotation") return;
    if (!pid_) pid_ = whole_in(record.get("pid"));
    event.thread = whole_in(record.get("tid"));
    if (is_call) return sink_.add_call(event, record.get("name"), std::nullopt);
    sink_.add_range(event, record.get("name"), is_operator ? operators_domain : "");
    // Releases before 2022 give an operator its whole stack, the innermost frame first.
    bool is_outermost = true;
    for (std::string_view stack = record.get("args.Call stack"); !stack.empty();) {
      const size_t start = stack.rfind(';') + 1;
      if (start < stack.size()) add_frame(record, event, stack.substr(start), std::exchange(is_outermost, false));
      stack = stack.substr(0, start == 0 ? 0 : start - 1);
    }
  }

  // "thread 41 (pt_autograd_0)". Streams have such records too.
  void read_thread_name(const JsonRecord& record) {
    const std::string_view name = record.get("args.name");
    const Maybe thread = whole_in(record.get("tid"));
    if (!thread || name.starts_with("stream ")) return;
    const size_t open = name.find(" (");
    const bool is_wrapped = name.starts_with("thread ") && open != std::string_view::npos && name.ends_with(')');
    sink_.name_thread(0, *thread, is_wrapped ? name.substr(open + 2, name.size() - open - 3) : name);
  }

  void add_frame(const JsonRecord& record, const Event& event, std::string_view name, bool is_outermost) {
    if (name.starts_with("<built-in") || !event.start || !event.end) return;
    spans_.add(whole_in(record.get("tid")), *event.start, *event.end, python_frame(name), is_outermost);
  }

  static Event on_device(Event event, const JsonRecord& record) {
    event.device = whole_in(record.get("args.device"));
    event.context = whole_in(record.get("args.context"));
    event.stream = whole_in(record.get("args.stream"));
    return event;
  }

  void read_kernel(const JsonRecord& record, const Event& event) {
    KernelRun kernel{.name = record.get("name"),
                     .registers_per_thread = whole_in(record.get("args.registers per thread")),
                     // The trace gives only the sum of the static and the dynamic.
                     .dynamic_shared_bytes = whole_in(record.get("args.shared memory"))};
    for (size_t axis = 0; axis < 3; ++axis) {
      kernel.grid[axis] = whole_in(record.get("args.grid", axis));
      kernel.block[axis] = whole_in(record.get("args.block", axis));
    }
    sink_.add_launch(event, kernel);
  }

  // A kernel under the range profiler, whose times are made up to fill the trace.
  void read_counters(const JsonRecord& record) {
    has_counters_ = true;
    sink_.run.mode = record::RunMode::profile;
    const Id launch = sink_.add_launch(
        {.device = whole_in(record.get("pid"))},
        {.name = record.get("name"),
         .timing = record::Timing::replayed,
         .duration = base::parse_number<double>(record.get("args." + std::string(metrics::duration)))});
    constexpr std::string_view prefix = "args.";
    for (const auto& [path, text] : record.fields()) {
      const auto value = base::parse_number<double>(text);
      if (!value || !path.starts_with(prefix) || path.find("__") == std::string::npos) continue;
      if (!path.ends_with(metrics::duration)) sink_.add_metric(launch, path.substr(prefix.size()), *value);
    }
  }

  // Named as in "Memcpy HtoD (Pageable -> Device)" and "Memset (Device)".
  void read_copy(const JsonRecord& record, const Event& event) {
    const std::string_view name = record.get("name");
    const size_t arrow = name.find("->");
    const size_t split = arrow == std::string_view::npos ? 0 : arrow;
    sink_.add_transfer(event, whole_in(record.get("args.bytes")).value_or(0), direction_named(name),
                       memory_named(name.substr(0, split)), memory_named(name.substr(split)));
  }

  Sink& sink_;
  report::FrameSpans spans_;
  Maybe pid_;
  bool has_events_ = false;
  bool has_counters_ = false;
};

}  // namespace

bool read_pytorch_trace(Input& input, Sink& sink) {
  input.skip_byte_order_mark();
  const std::string_view head = input.ahead(4096);
  const size_t start = head.find_first_not_of(" \t\r\n");
  return start != std::string_view::npos && (head[start] == '{' || head[start] == '[') &&
         PytorchReader(sink).read(input);
}

}  // namespace wg::import
