#include "sim/decode/source_lines.h"

#include "base/cuda_headers.h"
#include "base/inlined_calls.h"

namespace wg::sim {

std::vector<SourceLine> credited_lines(const Image& image, uint32_t unit, const ptx::Body& body) {
  std::vector<SourceLine> lines;
  std::vector<bool> is_users;
  std::vector<std::shared_ptr<const std::string>> calls_through(body.locations.size());
  for (const ptx::SourceLocation& location : body.locations) {
    SourceLine credited{image.file_name(unit, location.file), location.line};
    bool users = !base::is_cuda_header(credited.file);
    if (location.inlined_at && is_users[*location.inlined_at]) {
      const SourceLine& caller = lines[*location.inlined_at];
      auto& calls = calls_through[*location.inlined_at];
      if (users && !calls) {
        calls = std::make_shared<const std::string>(
            base::with_inner_call(caller.file, caller.line, caller.calls ? *caller.calls : ""));
      }
      credited = users ? SourceLine{credited.file, credited.line, calls} : caller;
      users = true;
    }
    // Line 0 marks code that the compiler merged or moved, which most often belongs with what precedes it.
    if (credited.line == 0 && !lines.empty() && lines.back().file == credited.file) credited = lines.back();
    lines.push_back(credited);
    is_users.push_back(users);
  }
  return lines;
}

}  // namespace wg::sim
