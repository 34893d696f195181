// Finds launches whose times cannot be true.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "report/writer.h"

namespace wg::import {

class TimeCheck {
 public:
  // Launches of a stream are expected roughly in order of time. Otherwise fewer faults are found, and no false ones.
  void add(const report::LaunchRow& launch, std::string_view kernel);
  // For a file that prints times with only so many significant digits.
  void allow_rounding_to(int digits);
  void add_untimed(std::string_view kernel);
  void write_evidence(report::Writer& writer);

 private:
  struct Span {
    int64_t start = 0;
    int64_t duration = -1;
    report::Maybe correlation;
    std::string kernel;
    uint64_t outlasted = 0;

    bool covers(const Span& later, double rounding) const;
  };

  void judge(const Span& span);

  // The launch that ends last so far, by process, device, context and stream.
  std::map<std::tuple<report::Id, report::Maybe, report::Maybe, report::Maybe>, Span> latest_;
  double rounding_ = 0;  // As a share of a time.
  Span next_;
  Span worst_;
  uint64_t overlong_ = 0;
  uint64_t untimed_ = 0;
  std::string first_untimed_;
};

}  // namespace wg::import
