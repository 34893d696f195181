#include "sim/native/flow.h"

#include <utility>

namespace wg::sim::native {

void Flow::begin_unit(Point point) {
  units_.insert(point);
  if (pending_ != point) {
    emit_pending_jump();
    if (point.version == Version::whole || !units_.contains({Version::whole, point.op})) emit_entry(point.op);
  }
  pending_.reset();
  x_.L(labels_[point]);
}

// Falls through for the Op's first version.
void Flow::emit_entry(uint32_t op) {
  entries_[op] = x_.getCurr<Handler>();
  x_.enter();
  // Handlers that were not compiled to jump to the next one pile up frames, until one returns.
  x_.cmp(x_.rsp, x_.ptr[x_.in_warp(&x_.example.stack_floor)]);
  x_.jb(label({Version::handler, op}));
  x_.mov(x_.registers, x_.ptr[x_.in_warp(&x_.example.registers)]);
  if (!units_.contains({Version::whole, op})) return;
  x_.cmp(x_.active(), all_lanes);
  x_.jne(label({Version::masked, op}));
}

void Flow::continue_at(Point point) {
  emit_pending_jump();
  pending_ = point;
}

void Flow::emit_pending_jump() {
  if (const std::optional<Point> point = std::exchange(pending_, std::nullopt)) x_.jmp(label(*point));
}

void Flow::leave_for_handler(uint32_t op) {
  if (!pending_ || pending_->op != op) return;
  pending_.reset();
  x_.leave_for(&ops_[op], handlers_[op]);
}

const Xbyak::Label& Flow::out_of_line(std::function<void()> emit) {
  return out_of_line_.emplace_back(Xbyak::Label(), std::move(emit)).first;
}

std::vector<Handler> Flow::finish() {
  emit_pending_jump();
  for (size_t i = 0; i < out_of_line_.size(); ++i) {
    x_.L(out_of_line_[i].first);
    out_of_line_[i].second();
    emit_pending_jump();
  }
  for (const Point unit : units_) {
    if (entries_.contains(unit.op)) continue;
    emit_entry(unit.op);
    x_.jmp(label(unit));
  }
  for (auto& [point, own] : labels_) {
    if (units_.contains(point)) continue;
    x_.L(own);
    const Point masked{Version::masked, point.op};
    if (point.version == Version::whole && units_.contains(masked))
      x_.jmp(label(masked));
    else
      x_.leave_for(&ops_[point.op], handlers_[point.op]);
  }
  std::vector<Handler> runs(handlers_.begin(), handlers_.end());
  for (const auto& [op, entry] : entries_) runs[op] = entry;
  return runs;
}

}  // namespace wg::sim::native
