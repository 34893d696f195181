#include "compat/listing.h"

#include <algorithm>

#include "base/text.h"
#include "compat/ncu_tables.h"
#include "output/formats.h"
#include "record/launch_filter.h"

namespace wg::compat {

bool LaunchChoice::has_place(const report::Device* device, std::optional<int64_t> its_context,
                             int64_t its_stream) const {
  return (devices.empty() || std::ranges::count(devices, device == nullptr ? 0 : device->ordinal) > 0) &&
         (!context || context == its_context) && (!stream || stream == its_stream);
}

void Printout::for_each_chosen(const std::function<void(const report::Launch&)>& visit) const {
  std::map<const report::Process*, record::LaunchCounter> counters;
  report.for_each_launch([&](const report::Launch& launch) {
    if (!choice.has_place(launch.device, launch.context, launch.stream)) return;
    if (!record::admits_program(choice.filter.processes, ncu_process_name(*launch.process))) return;
    record::LaunchCounter& counter = counters.try_emplace(launch.process, choice.filter).first->second;
    const record::LaunchConfig config{launch.device == nullptr ? 0 : launch.device->ordinal, launch.grid, launch.block,
                                      launch.dynamic_shared_bytes.value_or(0)};
    if (counter.judge(launch.kernel->mangled, config) == record::Tally::launches_admitted) visit(launch);
  });
}

void Printout::write_csv_row(const Cells& cells) const { out << base::joined(cells, ",") << '\n'; }

Cells in_quotes(Cells cells) {
  for (std::string& cell : cells) {
    const bool is_negative_number =
        cell.starts_with('-') && cell.find_first_not_of("0123456789.,", 1) == std::string::npos;
    cell = is_negative_number ? format("\"{}\"", cell) : output::csv_text(cell);
  }
  return cells;
}

}  // namespace wg::compat
