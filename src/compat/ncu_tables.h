// ncu's numbers, and its tables for people.
#pragma once

#include <ostream>
#include <span>
#include <string>

#include "compat/listing.h"

namespace wg::compat {

struct NcuScale {
  std::string unit;
  double divisor = 1;
};

// "Kbyte" for thousands of bytes, "us" for thousands of nanoseconds.
NcuScale scale_for(const std::string& unit, double value);

// Counts are whole, and anything else has `decimals`.
std::string ncu_number(std::string_view metric, double value, const NcuScale& scale, bool groups_digits,
                       int decimals = 2);

// The file name of its program.
std::string ncu_process_name(const report::Process& process);

// ncu names the host by its address as the profiled program sees it. Scripts do not compute with that, so a simulated
// run says so here.
std::string ncu_host(const report::Process& process);

// The first column is set left and the others right.
void write_ncu_table(std::ostream& out, const Cells& headings, std::span<const Cells> rows);

}  // namespace wg::compat
