#pragma once

#include <array>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "report/external_sort.h"
#include "report/rows.h"

namespace wg::report {

// What the summaries need of a launch.
struct LaunchFacts {
  Id id, process, kernel;
  bool is_in_graph;
  Maybe start, duration;
  std::string_view timing;
  std::array<Maybe, 6> sizes;  // Of the grid and the block.
  Id with_its_metrics;
  Maybe stack;
};

// And of a call that is not nested.
struct CallFacts {
  Id id, process;
  int64_t start, end;
  Id name;

  int64_t duration() const { return static_cast<int64_t>(static_cast<uint64_t>(end) - start); }
};

// Works out the activities of the kind `gpu_time`, in one pass over the timeline. It reads the transfers itself.
class GpuTime {
 public:
  enum class Operation : uint8_t {
    kernel,
    graph_kernel,
    replayed_kernel,
    upload,
    download,
    other_copy,
    wait,
    allocate,
    release,
    load_code,
    none
  };

  explicit GpuTime(const Database& database);

  // Launches come in order of id.
  void add(const LaunchFacts& launch);
  void add(const CallFacts& call);
  void store();

 private:
  struct Event {
    Id process;
    int64_t start, duration, bytes;
    Operation operation;
    // A copy of pageable memory, or the first launch of a kernel from one place in a Python program.
    bool is_marked;

    // Calls take their place by their ends, which is when they have had their effect. At one time, kernels come first.
    std::tuple<Id, int64_t, int> key() const {
      if (operation < Operation::wait) return {process, start, operation >= Operation::upload};
      return {process, static_cast<uint64_t>(start) + duration, 2};
    }
  };

  const Database& database_;
  std::map<Id, Operation> operations_;  // By the name of a call.
  std::set<Id> python_processes_;
  std::set<std::tuple<Id, Id, Maybe>> python_places_;  // Process, kernel and stack.
  ExternalSort<Event> events_;
};

}  // namespace wg::report
