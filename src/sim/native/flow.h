// How control passes between units, and to and from the handlers.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <span>

#include "sim/native/assembler.h"

namespace wg::sim::native {

// An Op may have a unit for a warp whose 32 lanes are all active, and one that masks its results.
enum class Version : uint8_t { whole, masked, handler };

struct Point {
  Version version;
  uint32_t op;

  friend auto operator<=>(Point, Point) = default;
};

class Flow {
 public:
  // `handlers` has each Op's own.
  Flow(Assembler& assembler, std::span<const Op> ops, std::span<const Handler> handlers)
      : x_(assembler), ops_(ops), handlers_(handlers) {}

  // Where there is no unit of that version, it leads to the next version.
  const Xbyak::Label& label(Point point) { return labels_[point]; }

  // All whole units must come before the masked ones.
  void begin_unit(Point point);
  // Ends a unit. No jump is needed if the next to begin is that one.
  void continue_at(Point point);
  void leave_for_handler(uint32_t op);

  // For code that seldom runs, which comes after all units. It must end with a jump.
  const Xbyak::Label& out_of_line(std::function<void()> emit);

  // Gives what each Op is to run.
  std::vector<Handler> finish();

 private:
  void emit_pending_jump();
  void emit_entry(uint32_t op);

  Assembler& x_;
  std::span<const Op> ops_;
  std::span<const Handler> handlers_;
  std::map<Point, Xbyak::Label> labels_;
  std::set<Point> units_;
  std::map<uint32_t, Handler> entries_;
  std::deque<std::pair<Xbyak::Label, std::function<void()>>> out_of_line_;
  std::optional<Point> pending_;
};

}  // namespace wg::sim::native
