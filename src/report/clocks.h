// One clock for all ranks of a job. A collective ends at nearly the same moment on every GPU that takes part, so the
// ends of collectives show how far each host's clock is off.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "report/database.h"

namespace wg::report {

// By a kernel's name.
bool is_collective(std::string_view name);

// One GPU's part in a collective.
struct Collective {
  Id kernel;
  int64_t end;
  int64_t start;
  Id process;
  Id device;
  Id launch;
};

// By kernel, and then by end. Each has the times of its own host.
std::vector<Collective> read_collectives(const Database& database);

// Whether two launches of one kernel, on one clock, can be parts of one collective.
bool end_together(const Collective& one, const Collective& other);

// Fills the table `clock_offset`.
void write_clock_offsets(const Database& database);

// What is added to each process's times. A report without that table has no offsets.
class Clocks {
 public:
  explicit Clocks(const Database& database);

  int64_t offset_of(Id process) const;
  int64_t aligned(Id process, int64_t time) const;

 private:
  std::map<Id, int64_t> offsets_;
};

}  // namespace wg::report
