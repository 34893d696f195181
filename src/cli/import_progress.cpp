#include "cli/import_progress.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include "base/format.h"
#include "base/paths.h"
#include "cli/console.h"
#include "output/page.h"
#include "platform/terminal.h"

namespace wg::cli {
namespace {

constexpr std::chrono::milliseconds wait_before_drawing(500);
constexpr std::chrono::seconds wait_before_saying(10);
constexpr const char* erase_line = "\r\033[K";

}  // namespace

ImportProgress::ImportProgress(const std::string& path) : name_(output::printable(base::file_name(path))) {}

ImportProgress::~ImportProgress() {
  if (is_drawn_) std::cerr << erase_line;
}

void ImportProgress::update(double share) {
  const auto waited = std::chrono::steady_clock::now() - start_;
  const int percent = static_cast<int>(100 * std::clamp(share, 0.0, 1.0));
  if (waited < wait_before_drawing || std::exchange(percent_, percent) == percent) return;
  const auto terminal = platform::terminal_of(platform::Stream::error);
  if (terminal && terminal->understands_escapes && terminal->free_to_draw_on) {
    const std::string stage = percent < 100 ? format("reading, {} %", percent) : "summing up";
    std::cerr << erase_line + output::clipped(format("warpglass: {}: {}", stage, name_), terminal->columns - 1);
    is_drawn_ = true;
  } else if (waited >= wait_before_saying && !std::exchange(was_said_, true)) {
    say(format("{} % of {} is read. It is converted only once", percent, name_));
  }
}

}  // namespace wg::cli
