#include "cli/progress.h"

#include <iostream>
#include <system_error>

#include "analysis/wording.h"
#include "output/page.h"
#include "platform/format.h"
#include "platform/terminal.h"
#include "record/reader.h"

namespace wg::cli {
namespace {

constexpr std::chrono::seconds quiet_start(2);
constexpr size_t fewest_rows = 4;

std::string work_so_far(const std::string& run_folder) {
  uint64_t launches = 0;
  uint64_t blocks = 0;
  uint64_t finished = 0;
  for (const std::string& path : record::files_in(run_folder)) {
    const record::Reader records(path);
    launches += records.total(record::Tally::launches_attempted);
    blocks += records.total(record::Tally::blocks_launched);
    finished += records.total(record::Tally::blocks_finished);
  }
  std::string text = analysis::counted(launches, "launch");
  if (blocks > 0)
    text += format(", {} of {} simulated", analysis::with_commas(finished), analysis::counted(blocks, "block"));
  return text;
}

}  // namespace

void Progress::update() {
  const auto terminal = platform::terminal_of(platform::Stream::error);
  if (!terminal || std::chrono::steady_clock::now() - start_ < quiet_start) return;
  const bool may_draw = terminal->understands_escapes && terminal->free_to_draw_on && terminal->rows >= fewest_rows;
  if (!may_draw || terminal->rows != row_) hide();
  if (!may_draw) return;
  // Down a row and up again, which scrolls if the cursor is at the bottom, and then narrow the scrolling area.
  const std::string reserve = row_ == 0 ? format("\033D\033M\0337\033[1;{}r\0338", terminal->rows - 1) : "";
  row_ = terminal->rows;
  std::cerr << format("{}\0337\033[{};1H\033[2K{}\0338", reserve, row_,
                      output::clipped(status(), terminal->columns - 1));
}

void Progress::hide() {
  // Erases all below the cursor's row: after a change of size, the line may be anywhere there.
  if (row_ != 0) std::cerr << "\0337\033[r\0338\033D\033[2K\033[J\033M";
  row_ = 0;
}

std::string Progress::status() const {
  const auto seconds =
      std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_).count();
  std::string clock = format("warpglass: {}:{:02}", seconds / 60, seconds % 60);
  try {
    return format("{}, {}", clock, work_so_far(run_folder_));
  } catch (const std::system_error&) {
    return clock;
  }
}

}  // namespace wg::cli
