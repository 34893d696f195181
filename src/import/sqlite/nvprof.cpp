// The databases of nvprof and Visual Profiler: a table for each kind of CUPTI activity, for one process.
#include <cstring>
#include <map>

#include "base/format.h"
#include "cupti/activity_kinds.h"
#include "import/readers.h"
#include "import/sqlite/cupti_rows.h"
#include "import/sqlite/nvprof_sites.h"
#include "import/terminator.h"

namespace wg::import {
namespace {

struct CallName {
  int64_t id;
  const char* name;
};
constexpr CallName runtime_calls[] = {
#include "runtime_calls.inc"
};
constexpr CallName driver_calls[] = {
#include "driver_calls.inc"
};

// An object's id is a blob that starts with its process and its thread.
int64_t word_in(const std::string& object_id, size_t index) {
  uint32_t word = 0;
  if (object_id.size() >= (index + 1) * sizeof word) std::memcpy(&word, &object_id[index * sizeof word], sizeof word);
  return word;
}

class NvprofReader {
 public:
  NvprofReader(ForeignDatabase& database, Sink& sink) : database_(database), sink_(sink) {}

  void read() {
    database_.load_strings("StringTable", "_id_");
    each("NAME", [&](const ForeignRow& row) {
      if (row["objectKind"] != CUPTI_ACTIVITY_OBJECT_PROCESS) return;
      pid_ = word_in(row.text("objectId"), 0);
      sink_.name_process(pid_, up_to_null(string(row["name"])));
    });
    each("DEVICE", [&](const ForeignRow& row) {
      report::Device& device = sink_.device(row.integer("id"));
      device.name = string(row["name"]);
      for (const AttributeNames& names : attribute_names) {
        if (const Maybe value = row[names.nvprof]) device.attributes[names.ours] = *value;
      }
    });
    read_calls("RUNTIME", runtime_calls);
    read_calls("DRIVER", driver_calls);
    const uint64_t counters = each("METRIC", [](const ForeignRow&) {}) + each("EVENT", [](const ForeignRow&) {});
    read_kernels("CONCURRENT_KERNEL", record::Timing::traced);
    read_kernels("CDP_KERNEL", record::Timing::traced);
    read_kernels("KERNEL", counters > 0 ? record::Timing::replayed : record::Timing::traced);
    read_memory();
    read_markers();
    sink_.order_launches();
    read_nvprof_sites(database_, sink_);
    sink_.note_left_out(evidence::LeftOut::nvprof_counters, counters);
    if (counters > 0) sink_.run.mode = record::RunMode::profile;
  }

 private:
  uint64_t each(const std::string& kind, const std::function<void(const ForeignRow&)>& visit) {
    return database_.for_each("CUPTI_ACTIVITY_KIND_" + kind, visit);
  }

  // The first string stands for none.
  const std::string& string(Maybe id) { return database_.string(id == 0 ? std::nullopt : id); }

  Event event(const ForeignRow& row) {
    Event event = event_in(row, pid_);
    if (event.start == 0) event.end.reset();
    last_time_ = std::max(last_time_, event.end);
    return event;
  }

  void read_calls(const std::string& kind, std::span<const CallName> known) {
    std::map<int64_t, std::string_view> names;
    for (const CallName& call : known) names[call.id] = call.name;
    each(kind, [&](const ForeignRow& row) {
      if (pid_ == 0) pid_ = row.integer("processId");
      Event call = event(row);
      call.thread = static_cast<uint32_t>(row.integer("threadId"));
      const auto name = names.find(row.integer("cbid"));
      sink_.add_call(call, name == names.end() ? format("call {}", row.integer("cbid")) : name->second,
                     row["returnValue"]);
    });
  }

  void read_kernels(const std::string& kind, record::Timing timing) {
    each(kind, [&](const ForeignRow& row) {
      KernelRun kernel = kernel_in(row, string(row["name"]));
      kernel.timing = timing;
      kernel.is_from_device = kind == "CDP_KERNEL";
      sink_.add_launch(event(row), kernel);
    });
  }

  void read_memory() {
    for (const char* kind : {"MEMCPY", "MEMCPY2"}) {
      each(kind, [&](const ForeignRow& row) {
        sink_.add_transfer(event(row), row.integer("bytes"), cupti::direction_of(row.integer("copyKind")),
                           cupti::memory_of(row.integer("srcKind")), cupti::memory_of(row.integer("dstKind")));
      });
    }
    each("MEMSET", [&](const ForeignRow& row) {
      sink_.add_transfer(event(row), row.integer("bytes"), Direction::set, Memory::unknown,
                         cupti::memory_of(row.integer("memoryKind")));
    });
    each("MEMORY", [&](const ForeignRow& row) {
      Event life = event(row);
      if (life.end == 0) life.end.reset();
      sink_.add_allocation(life, row["address"], row.integer("bytes"), cupti::memory_of(row.integer("memoryKind")));
    });
    each("UNIFIED_MEMORY_COUNTER", [&](const ForeignRow& row) {
      const auto kind = cupti::page_event_of(row.integer("counterKind"));
      if (!kind) return;
      // A CPU fault's value is the address of the code that caused it.
      sink_.add_page_event(event(row), *kind, row["address"], *kind == PageEvent::cpu_fault ? 1 : row.integer("value"));
    });
  }

  void read_markers() {
    struct OpenRange {
      Event event;
      Maybe name;
      Maybe domain;
    };
    const auto add = [&](const OpenRange& range) {
      const std::string domain = string(range.domain);
      sink_.add_range(range.event, string(range.name), domain);
    };
    // Threads have buffers of their own, so an end can come before its start.
    std::map<int64_t, OpenRange> halves;
    each("MARKER", [&](const ForeignRow& row) {
      const int64_t flags = row.integer("flags");
      const OpenRange opened{{.pid = pid_, .start = row["timestamp"], .thread = word_in(row.text("objectId"), 1)},
                             row["name"],
                             row["domain"]};
      last_time_ = std::max(last_time_, opened.event.start);
      if ((flags & CUPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS) != 0) return add(opened);
      OpenRange& range = halves[row.integer("id")];
      const Maybe end = (flags & CUPTI_ACTIVITY_FLAG_MARKER_END) != 0 ? opened.event.start : range.event.end;
      if ((flags & CUPTI_ACTIVITY_FLAG_MARKER_START) != 0) range = opened;
      range.event.end = end;
      if (!range.event.start || !range.event.end) return;
      add(range);
      halves.erase(row.integer("id"));
    });
    for (auto& [id, range] : halves) {
      range.event.end = last_time_;
      if (range.event.start) add(range);
    }
  }

  ForeignDatabase& database_;
  Sink& sink_;
  int64_t pid_ = 0;
  Maybe last_time_;
};

}  // namespace

void read_nvprof(ForeignDatabase& database, Sink& sink) {
  sink.run.tool = "nvprof";
  NvprofReader(database, sink).read();
}

}  // namespace wg::import
