#include <unordered_map>

#include "report/internal.h"
#include "report/record_file.h"
#include "report/stack_writer.h"

namespace wg::report {
namespace {

// Stacks that differ only in their instructions' addresses become one.
Id add_stack(StackWriter& rows, const record::Reader& reader, std::span<const record::StackFrame> frames) {
  return rows.stack_id(base::transformed(frames, [&](const record::StackFrame& frame) {
    const auto text = [&](record::TextId id) { return std::string(reader.text(id)); };
    return rows.frame_id({text(frame.binary).empty() ? "python" : "native", text(frame.function), text(frame.file),
                          frame.line, text(frame.source), text(frame.binary)});
  }));
}

struct LaunchStackRow {
  Id launch, stack;

  WG_COLUMNS(launch_stack, launch, stack)
};

// A call makes several launches if it starts a graph.
void link_launches(const Database& database, StacksOfCalls& calls, const std::unordered_map<uint64_t, Id>& stacks) {
  BatchInsert<LaunchStackRow> table(database);
  Statement launch = database.prepare("SELECT process, correlation, id FROM launch ORDER BY process, correlation");
  const auto next_call = [&] {
    return launch.step() ? std::optional(std::pair(launch.integer(0), launch.integer(1))) : std::nullopt;
  };
  auto its_call = next_call();
  calls.drain([&](const StackOfCall& call) {
    const Maybe stack = base::value_at(stacks, call.digest);
    for (; stack && its_call && *its_call <= call.key(); its_call = next_call()) {
      if (*its_call == call.key()) table.add({launch.integer(2), *stack});
    }
  });
  table.flush();
}

}  // namespace

void read_stacks(const std::list<RecordFile>& files, StacksOfCalls& calls, Writer& writer) {
  // A stack stays as its process gave it if warpglass was killed before it could resolve it.
  std::map<uint64_t, std::pair<const record::Reader*, std::span<const record::StackFrame>>> stacks;
  for (const RecordFile& file : files) {
    for (const record::Frame& record : file.stacks) {
      const auto [id, is_resolved] = record.as<record::Stack>();
      if (is_resolved != 0 || !stacks.contains(id)) stacks[id] = {&file.reader, record.stack_frames()};
    }
  }
  if (stacks.empty()) return;
  StackWriter rows(writer);
  std::unordered_map<uint64_t, Id> ids;
  for (const auto& [digest, stack] : stacks) {
    if (!stack.second.empty()) ids[digest] = add_stack(rows, *stack.first, stack.second);
  }
  link_launches(Internal::database(writer), calls, ids);
}

}  // namespace wg::report
