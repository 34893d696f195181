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

}  // namespace

void read_stacks(const std::list<RecordFile>& files, Writer& writer) {
  // A stack stays as its process gave it if warpglass was killed before it could resolve it.
  std::map<uint64_t, std::pair<const record::Reader*, std::span<const record::StackFrame>>> stacks;
  for (const RecordFile& file : files) {
    for (const record::Frame& record : file.stacks) {
      const auto [id, is_resolved] = record.as<record::Stack>();
      if (is_resolved != 0 || !stacks.contains(id)) stacks[id] = {&file.reader, record.stack_frames()};
    }
  }
  if (stacks.empty()) return;
  Database& database = Internal::database(writer);
  StackWriter rows(writer);
  for (const auto& [id, stack] : stacks) {
    if (!stack.second.empty()) database.insert("stack_row", id, add_stack(rows, *stack.first, stack.second));
  }
  database.execute(R"(
      INSERT OR IGNORE INTO launch_stack SELECT launch.id, stack FROM stack_of_call
      CROSS JOIN stack_row USING (digest) CROSS JOIN launch USING (process, correlation))");
}

}  // namespace wg::report
