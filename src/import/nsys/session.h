// What Nsight Systems' reports and their exports share: the same events, with the same numbers for their kinds.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "import/readers.h"

namespace wg::import {

void describe_nsys_gpu(report::Device& device, std::string_view name, std::string_view chip, Maybe hertz,
                       const std::function<Maybe(const AttributeNames&)>& value_of);

class NsysSession {
 public:
  explicit NsysSession(Sink& sink);

  // These come before the events.
  void set_start(int64_t nanoseconds) { start_ = nanoseconds; }  // Since 1970.
  // Only the rank is taken from the environment. It must come before the command, which may hold its secrets.
  void note_variable(std::string_view name, std::string_view value);
  void set_command(std::vector<std::string> words);
  // Events number GPUs as their process sees them, which CUDA_VISIBLE_DEVICES changes.
  void map_gpu(int64_t pid, int64_t cuda_id, int64_t gpu) { gpu_ids_[{pid, cuda_id}] = gpu; }

  // With its process, its thread, its GPU and its times as the report has them.
  Event placed(Event event, Maybe global_thread, Maybe global_process);

  void name_process(int64_t global_id, std::string_view name);
  void name_thread(int64_t global_id, std::string_view name);
  void add_diagnostic(Maybe severity, std::string_view text);
  void add_call(const Event& event, std::string_view name, Maybe result);
  void add_copy(const Event& event, int64_t kind, int64_t bytes, Maybe source, Maybe destination, Maybe address);
  void add_fill(const Event& event, int64_t bytes, Maybe memory);
  void add_memory_use(Event event, bool is_release, Maybe address, int64_t bytes, Maybe memory);
  void add_nvtx(const Event& event, int64_t type, std::string_view name, int64_t domain);
  void finish();

 private:
  struct Range {
    Event event;
    std::string name;
    int64_t domain;
    bool is_mark;
  };

  void add_range(Range range);

  Sink& sink_;
  int64_t start_ = 0;
  Maybe last_time_;
  Maybe first_call_;
  bool starts_with_profiler_ = false;
  std::map<std::string, std::string> variables_;
  std::map<std::pair<int64_t, Maybe>, int64_t> gpu_ids_;
  std::map<std::pair<int64_t, int64_t>, std::string> domains_;  // By process.
  std::vector<Range> waiting_;  // For the end of the recording, or for their domain's name.
  size_t waiting_bytes_ = 0;
};

}  // namespace wg::import
