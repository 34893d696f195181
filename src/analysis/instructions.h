// What instructions are, and why warps wait between them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "report/model.h"

namespace wg::analysis {

// "ld.global.f32" for "@%p1 ld.global.f32 %f1, [%rd2]". It reads PTX and SASS alike.
std::string_view mnemonic_of(std::string_view instruction);

// The mnemonic without its modifiers, but with PTX's memory space: "ld.global", "fma", "LDG".
std::string opcode_of(std::string_view instruction);

// The bytes that a load or store moves for each thread, and must be aligned to. 0 without its text.
uint32_t access_bytes_of(std::string_view instruction);

inline bool is_stall(const metrics::MetricInfo& metric) { return !metric.samples.empty(); }

struct Stall {
  const metrics::MetricInfo* metric;
  double share;  // Of a warp's time.
};

// What warps wait for longest, other than their turn. Nothing if stalls were not measured.
std::optional<Stall> main_stall_in(const report::Metrics& metrics);

}  // namespace wg::analysis
