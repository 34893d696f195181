#pragma once

#include <string>

#include "output/page.h"
#include "output/selection.h"

namespace wg::output {

// The verdict in one screen or, if `selection` names a kernel, all that is known of that kernel. `show_command` is how
// the reader can open this report again, as in "warpglass show run.wgr"; empty if there is no way.
void write_text(Page& page, const report::Report& report, const Selection& selection, const std::string& show_command);

}  // namespace wg::output
