// One reader for each format. To add one, declare it here and recognise the format in import.cpp.
#pragma once

#include "import/input.h"
#include "import/sink.h"
#include "import/sqlite/foreign_database.h"

namespace wg::import {

void read_ncu_report(Input& input, Sink& sink);
void read_nvprof(ForeignDatabase& database, Sink& sink);
void read_nsys(ForeignDatabase& database, Sink& sink);

// Text has no signature, so these return false if it turns out to be something else.
bool read_ncu_csv(const std::string& path, Sink& sink);
bool read_pytorch_trace(Input& input, Sink& sink);

}  // namespace wg::import
