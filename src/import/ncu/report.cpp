// Nsight Compute's reports. After a signature and a header come blocks, each a header and a payload of modules and
// results. Every one of these is a little-endian 32-bit length and a protobuf message.
#include <cstring>
#include <deque>

#include "base/format.h"
#include "import/ncu/code.h"
#include "import/ncu/result.h"
#include "import/ncu/vocabulary.h"
#include "import/readers.h"
#include "import/terminator.h"
#include "platform/child.h"

namespace wg::import {
namespace {

constexpr size_t signature_bytes = 4;
constexpr uint32_t longest_record = uint32_t{1} << 30;

namespace block_field {
enum : uint32_t { modules = 1, results = 2, session = 3, strings = 4, payload_bytes = 5, process = 6, ranges = 7 };
}
namespace result_field {
enum : uint32_t {
  thread = 1,
  mangled_name = 5,
  name = 6,
  signature = 7,
  grid = 10,
  block = 11,
  instructions = 12,
  metrics = 13,
  module = 15,
  sections = 17,
  context = 22,
  stream = 23
};
}
namespace metric_field {
enum : uint32_t { name = 1, value = 2, instances = 3 };
}
namespace value_field {
enum : uint32_t { text = 1, wide_integer = 5 };
}

std::array<Maybe, 3> shape_in(const Message& shape) { return {shape.integer(1), shape.integer(2), shape.integer(3)}; }

std::string_view read_record(Input& input, std::string& record) {
  uint32_t size = 0;
  if (!input.read(sizeof size, record)) throw Unreadable("it is cut short");
  std::memcpy(&size, record.data(), sizeof size);
  if (size > longest_record) throw Unreadable("a record claims over 1 GiB");
  if (!input.read(size, record)) throw Unreadable("it is cut short");
  return record;
}

class NcuReportReader {
 public:
  NcuReportReader(const std::string& path, Sink& sink)
      : path_(path), input_(path, sink.on_progress), sink_(sink), code_(sink) {}

  void read() {
    input_.skip(signature_bytes);
    read_record(input_, record_);
    try {
      while (!input_.buffered().empty()) read_block();
      if (!input_.problem().empty()) sink_.note_damage(input_.problem());
    } catch (const Unreadable& error) {
      sink_.note_damage(format("{} at byte {}", error.what(), input_.position()));
    }
    sink_.note_left_out(evidence::LeftOut::ranges, ranges_);
  }

 private:
  // Valid until the next one is read.
  std::string_view next_full_record() {
    if (read_record(input_, record_).empty()) throw Unreadable("a record is empty");
    return record_;
  }

  void read_block() {
    const Message header(next_full_record());
    if (!has_all_strings_) add_strings(header);
    read_session(header[block_field::session]);
    const Message process = header[block_field::process];
    pid_ = process.integer(1);
    if (pid_) sink_.name_process(*pid_, platform::shell_line({up_to_null(process.bytes(3))}));
    ranges_ += header.integer(block_field::ranges).value_or(0);
    const uint64_t payload = header.integer(block_field::payload_bytes).value_or(0);
    const int64_t modules = header.integer(block_field::modules).value_or(0);
    const int64_t results = header.integer(block_field::results).value_or(0);

    const uint64_t start = input_.position();
    block_end_ = start + payload;
    for (int64_t index = 0; index < modules; ++index) read_part([&](const Message& part) { code_.add_module(part); });
    for (int64_t index = 0; index < results; ++index) read_part([&](const Message& part) { read_result(part); });
    if (const uint64_t used = input_.position() - start; used < payload && !input_.skip(payload - used)) {
      throw Unreadable("it is cut short");
    }
  }

  // Damage inside a record spoils only that record.
  void read_part(const auto& read) {
    const std::string_view bytes = next_full_record();
    try {
      read(Message(bytes));
    } catch (const Unreadable& error) {
      sink_.note_damage(format("{} before byte {}", error.what(), input_.position()));
    }
  }

  void read_session(const Message& session) {
    if (const std::string_view host = session[3].bytes(5); !host.empty()) sink_.run.host = host;
    for (const std::string_view bytes : session.all(6)) {
      const Message device(bytes);
      sink_.device(device.integer(1).value_or(0)).name = device.bytes(2);
    }
  }

  void add_strings(const Message& header) {
    for (const std::string_view text : header[block_field::strings].all(1)) strings_.emplace_back(text);
  }

  // A report that the interactive profiler saved may define a string after its use.
  void add_later_strings() try {
    has_all_strings_ = true;
    Input ahead(path_, [](double) {});
    for (std::string record;
         ahead.skip(block_end_ - std::min(block_end_, ahead.position())) && !ahead.buffered().empty();) {
      const Message header(read_record(ahead, record));
      add_strings(header);
      if (record.empty() || !ahead.skip(header.integer(block_field::payload_bytes).value_or(0))) return;
    }
  } catch (const Unreadable&) {  // NOLINT(bugprone-empty-catch): the reading proper will come to the same damage.
  }

  std::string_view string_at(Maybe index) {
    const auto position = static_cast<uint64_t>(index.value_or(0));
    if (position >= strings_.size() && !has_all_strings_) add_later_strings();
    if (position >= strings_.size()) throw Unreadable("a record names a string that is missing");
    return strings_[position];
  }

  void read_result(const Message& message) {
    const std::string_view mangled = message.bytes(result_field::mangled_name);
    NcuResult result{.event = {.pid = pid_.value_or(message.integer(result_field::thread).value_or(0)),
                               .context = message.integer(result_field::context),
                               .stream = message.integer(result_field::stream)},
                     .kernel = std::string(mangled.empty() ? message.bytes(result_field::signature) : mangled),
                     .grid = shape_in(message[result_field::grid]),
                     .block = shape_in(message[result_field::block])};
    NcuInstructions instructions{message[result_field::module].integer(1).value_or(0), mangled};
    std::string_view device_name;
    for (const std::string_view bytes : message.all(result_field::metrics)) {
      const Message metric(bytes);
      const std::string_view name = string_at(metric.integer(metric_field::name));
      const Message value = metric[metric_field::value];
      if (name == metrics::device_name) device_name = value.bytes(value_field::text);
      if (const auto number = value.number()) result.metrics[std::string(name)] = *number;
      read_instances(metric, name, result, instructions);
    }
    for (const std::string_view bytes : message.all(result_field::instructions)) {
      read_instruction(Message(bytes), instructions);
    }
    for (const std::string_view bytes : message.all(result_field::sections)) read_section(Message(bytes));
    const Id launch = add_ncu_launch(sink_, result);
    if (!device_name.empty()) sink_.device(result.event.device.value_or(0)).name = device_name;
    add_ncu_metrics(sink_, launch, result, code_.add_sites(launch, instructions));
  }

  void read_section(const Message& section) {
    if (section.bytes(2) != named_metrics_title) {
      sink_.run.sections.emplace(section.bytes(1));
      return;
    }
    for (const std::string_view bytes : section[4].all(2)) sink_.run.named_metrics.emplace(Message(bytes).bytes(1));
  }

  static void read_instances(const Message& metric, std::string_view name, NcuResult& result,
                             NcuInstructions& instructions) {
    const bool is_entry = name == metrics::function_pcs;
    if (!is_entry && !counts_instructions(name)) return;
    for (const std::string_view bytes : metric.all(metric_field::instances)) {
      const Message instance(bytes);
      const Message key = instance[1];
      const Message value = instance[2];
      const auto number = value.number();
      if (!number) continue;
      if (is_entry) {
        if (!instructions.entry) instructions.entry = value.integer(value_field::wide_integer);
      } else if (const Maybe address = key.integer(value_field::wide_integer)) {
        instructions.counts[*address][std::string(name)] = *number;
      } else if (const std::string_view label = key.bytes(value_field::text); !label.empty()) {
        result.metrics[format("{}[{}]", name, label)] = *number;
      }
    }
  }

  void read_instruction(const Message& instruction, NcuInstructions& instructions) {
    const Message place = instruction[5];
    const bool path_is_shared = place.bytes(4).empty() && place.integer(3) > 0;
    instructions.code[instruction.integer(1).value_or(0)] = {
        std::string(path_is_shared ? string_at(place.integer(3)) : place.bytes(4)),
        static_cast<uint32_t>(place.integer(2).value_or(0)), std::string(instruction.bytes(2))};
  }

  const std::string& path_;
  Input input_;
  Sink& sink_;
  NcuCode code_;
  std::string record_;
  std::deque<std::string> strings_;
  bool has_all_strings_ = false;
  Maybe pid_;
  uint64_t ranges_ = 0;
  uint64_t block_end_ = 0;
};

}  // namespace

void read_ncu_report(const std::string& path, Sink& sink) {
  sink.run.tool = "Nsight Compute";
  sink.run.mode = record::RunMode::profile;
  NcuReportReader(path, sink).read();
}

}  // namespace wg::import
