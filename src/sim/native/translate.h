// Turns the commonest Ops of a Program into x86 machine code, since choosing the next handler costs more than most
// handlers' work.
//
// The code is in units. A unit is entered as the handler of its first Op, uses the stack only for what the calling
// convention has it save, and leaves by a jump, with all state where the handlers keep it. One that meets anything
// unusual has changed nothing yet, and jumps to the handler that it replaced.
#pragma once

#include <span>

#include "platform/pages.h"
#include "sim/decode/compile.h"
#include "sim/exec/placement.h"

namespace wg::sim::native {

// What to make code for. Code is right for any launch, whatever the plan.
struct CodePlan {
  struct Versions {
    bool whole = false;
    bool masked = false;
  };

  std::vector<Versions> segments;
  std::vector<LaneLayout> layouts;  // For each Op. A scattered access is left to its handler.
};

struct Translation {
  std::unique_ptr<platform::Pages> pages;
  std::vector<Handler> runs;  // For each Op.
};

// `handlers` has each Op's own, and `example` shows where the fields of any warp and block lie. Nothing where the
// system forbids new code, or has no room for it.
std::optional<Translation> translate(const Program& program, std::span<const Handler> handlers, const CodePlan& plan,
                                     const Warp& example);

}  // namespace wg::sim::native
