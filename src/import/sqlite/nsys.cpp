// Nsight Systems' SQLite export.
#include "base/text.h"
#include "import/nsys/session.h"
#include "import/readers.h"
#include "import/sqlite/cupti_rows.h"

namespace wg::import {
namespace {

class NsysReader {
 public:
  NsysReader(ForeignDatabase& database, Sink& sink) : database_(database), sink_(sink), session_(sink) {}

  void read() {
    database_.load_strings("StringIds", "id");
    read_session();
    read_devices();
    database_.for_each("CUPTI_ACTIVITY_KIND_KERNEL", [&](const ForeignRow& row) {
      const Maybe name = row["mangledName"] ? row["mangledName"] : row["demangledName"];
      sink_.add_launch(event(row), kernel_in(row, database_.string(name ? name : row["shortName"])));
    });
    database_.for_each("CUPTI_ACTIVITY_KIND_RUNTIME", [&](const ForeignRow& row) {
      session_.add_call(event(row), database_.string(row["nameId"]), row["returnValue"]);
    });
    read_memory();
    database_.for_each("NVTX_EVENTS", [&](const ForeignRow& row) {
      session_.add_nvtx(event(row), row.integer("eventType"),
                        row["textId"] ? database_.string(row["textId"]) : row.text("text"), row.integer("domainId"));
    });
    session_.finish();
    sink_.note_left_out(evidence::LeftOut::graphs, database_.count("CUPTI_ACTIVITY_KIND_GRAPH_TRACE"));
  }

 private:
  Event event(const ForeignRow& row) { return session_.placed(event_in(row, 0), row["globalTid"], row["globalPid"]); }

  void read_session() {
    database_.for_each("TARGET_INFO_SESSION_START_TIME",
                       [&](const ForeignRow& row) { session_.set_start(row.integer("utcEpochNs")); });
    database_.for_each("TARGET_INFO_SYSTEM_ENV", [&](const ForeignRow& row) {
      if (row.text("name") == "Hostname") sink_.run.host = row.text("value");
    });
    std::vector<std::string> command;
    database_.for_each("META_DATA_CAPTURE", [&](const ForeignRow& row) {
      const std::string name = row.text("name"), value = row.text("value");
      if (name == "PROCESS_0:COMMAND" || name.starts_with("PROCESS_0:ARGUMENT_")) command.push_back(value);
      if (name == "PROCESS_0:WORKING_DIR") sink_.run.directory = value;
      // As in RANK="3".
      if (const size_t sign = value.find('='); name == "PROCESS_0:ENVIRONMENT_VARIABLE" && sign != std::string::npos) {
        session_.note_variable(value.substr(0, sign), base::replaced(value.substr(sign + 1), "\"", ""));
      }
    });
    session_.set_command(command);
    database_.for_each(
        "PROCESSES", [&](const ForeignRow& row) { session_.name_process(row.integer("globalPid"), row.text("name")); });
    database_.for_each("ThreadNames", [&](const ForeignRow& row) {
      session_.name_thread(row.integer("globalTid"), database_.string(row["nameId"]));
    });
    database_.for_each("DIAGNOSTIC_EVENT",
                       [&](const ForeignRow& row) { session_.add_diagnostic(row["severity"], row.text("text")); });
  }

  void read_devices() {
    database_.for_each("TARGET_INFO_GPU", [&](const ForeignRow& row) {
      describe_nsys_gpu(sink_.device(row.integer("id")), row.text("name"), row.text("chipName"), row["clockRate"],
                        [&](const AttributeNames& names) { return row[names.nsys]; });
    });
    // Releases before 2021 describe a GPU as CUPTI does, for each process.
    database_.for_each("TARGET_INFO_CUDA_GPU", [&](const ForeignRow& row) {
      describe_nsys_gpu(
          sink_.device(row.integer("cudaId")), row.text("name"), "", {},
          [&](const AttributeNames& names) { return names.old_nsys_field == 0 ? Maybe() : row[names.nvprof]; });
    });
    database_.for_each("TARGET_INFO_CUDA_DEVICE", [&](const ForeignRow& row) {
      if (row["gpuId"]) session_.map_gpu(row.integer("pid"), row.integer("cudaId"), row.integer("gpuId"));
    });
  }

  void read_memory() {
    database_.for_each("CUPTI_ACTIVITY_KIND_MEMCPY", [&](const ForeignRow& row) {
      session_.add_copy(event(row), row.integer("copyKind"), row.integer("bytes"), row["srcKind"], row["dstKind"],
                        row["virtualAddress"]);
    });
    database_.for_each("CUPTI_ACTIVITY_KIND_MEMSET", [&](const ForeignRow& row) {
      session_.add_fill(event(row), row.integer("bytes"), row["memKind"]);
    });
    database_.for_each("CUDA_GPU_MEMORY_USAGE_EVENTS", [&](const ForeignRow& row) {
      session_.add_memory_use(event(row), row.integer("memoryOperationType") != 0, row["address"], row.integer("bytes"),
                              row["memKind"]);
    });
    database_.for_each("CUDA_UM_CPU_PAGE_FAULT_EVENTS", [&](const ForeignRow& row) {
      sink_.add_page_event(event(row), PageEvent::cpu_fault, row["address"], 1);
    });
    database_.for_each("CUDA_UM_GPU_PAGE_FAULT_EVENTS", [&](const ForeignRow& row) {
      sink_.add_page_event(event(row), PageEvent::gpu_fault, row["address"], row.integer("numberOfPageFaults"));
    });
  }

  ForeignDatabase& database_;
  Sink& sink_;
  NsysSession session_;
};

}  // namespace

void read_nsys(ForeignDatabase& database, Sink& sink) { NsysReader(database, sink).read(); }

}  // namespace wg::import
