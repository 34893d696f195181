#pragma once

#include <array>
#include <span>
#include <tuple>
#include <utility>

#include "report/database.h"

namespace wg::report {

// Adds rows of rows.h that have no text of their own, many with one statement, which takes half the time.
// They are in their table only after flush().
template <class Row>
class BatchInsert {
 public:
  explicit BatchInsert(const Database& database) : database_(database) {}

  void add(const Row& row) {
    // A statement keeps its parameters, and most are as they were in the last batch.
    const auto values = row.values(), bound = std::as_const(rows_[waiting_]).values();
    [&]<size_t... column>(std::index_sequence<column...>) {
      ((is_bound_ && std::get<column>(values) == std::get<column>(bound)
            ? void()
            : statement_.set(static_cast<int>(waiting_ * columns + column + 1), std::get<column>(values))),
       ...);
    }
    (std::make_index_sequence<columns>());
    rows_[waiting_] = row;
    if (++waiting_ < rows_.size()) return;
    waiting_ = 0;
    is_bound_ = true;
    statement_.step();
    statement_.with();
  }

  void flush() {
    for (const Row& row : std::span(rows_).first(std::exchange(waiting_, 0)))
      std::apply([&](const auto&... values) { database_.insert(Row::into, values...); }, row.values());
  }

 private:
  static constexpr size_t columns = std::tuple_size_v<decltype(Row{}.values())>;

  const Database& database_;
  std::array<Row, 32> rows_{};  // As they are bound.
  size_t waiting_ = 0;
  bool is_bound_ = false;
  Statement statement_ = database_.prepare_insert(Row::into, columns, "REPLACE", rows_.size());
};

}  // namespace wg::report
