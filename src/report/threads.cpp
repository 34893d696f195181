#include "report/threads.h"

#include "report/internal.h"

namespace wg::report {

std::map<std::pair<Id, int64_t>, std::string> thread_names(const Report& report) {
  // An anonymised name tells nothing.
  Statement row = Internal::database(report).prepare(R"(
      SELECT process, thread.value, name.value FROM evidence
      JOIN evidence_fact AS thread ON thread.evidence = id AND thread.name = 'thread'
      JOIN evidence_fact AS name ON name.evidence = id AND name.name = 'name'
      WHERE topic = ? AND name.value != '(withheld)')");
  std::map<std::pair<Id, int64_t>, std::string> names;
  for (row.with(evidence::ThreadName::topic); row.step();) names[{row.integer(0), row.integer(1)}] = row.text(2);
  return names;
}

}  // namespace wg::report
