#include "report/stack_writer.h"

#include "report/internal.h"

namespace wg::report {

StackWriter::StackWriter(Writer& writer) : database_(Internal::database(writer)) {}

Id StackWriter::frame_id(const Frame& frame) {
  Id& id = frames_[{frame.binary, frame.function, frame.path, frame.line}];
  if (id != 0) return id;
  return id = database_.insert(Frame::into, frame.language, if_known(frame.function), if_known(frame.path),
                               if_known(frame.line), if_known(frame.source), if_known(frame.binary));
}

Id StackWriter::stack_id(const std::vector<Id>& frames) {
  Id& stack = stacks_[frames];
  if (stack != 0) return stack;
  stack = database_.insert("stack", std::nullopt);
  for (size_t depth = 0; depth < frames.size(); ++depth) database_.insert("stack_frame", stack, depth, frames[depth]);
  return stack;
}

}  // namespace wg::report
