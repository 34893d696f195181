// What `view` and `show --format html` have in common.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "server/viewer.h"

namespace wg::cli {

// As with_report. `baseline` may be empty.
void with_viewed_reports(const std::string& file, const std::string& baseline,
                         const std::function<void(std::span<const server::NamedReport>)>& use);

// To standard output. With `selection.everything` there is no limit to its size.
void show_html(const std::string& file, const std::string& baseline, const output::Selection& selection);

}  // namespace wg::cli
