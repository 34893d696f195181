#include "errors.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "base/containers.h"
#include "base/format.h"

namespace wg::accuracy {
namespace {

using Test = std::function<bool(const Case&)>;

std::vector<Case> those(std::vector<Case> cases, const Test& passes) {
  std::erase_if(cases, std::not_fn(passes));
  return cases;
}

double percent_that(const std::vector<Case>& cases, const Test& passes) {
  const std::vector<double> weights = weights_of(cases);
  double share = 0;
  for (size_t index = 0; index < cases.size(); ++index) share += passes(cases[index]) ? weights[index] : 0;
  return 100 * share;
}

double median_of(const std::vector<Case>& cases, const std::function<double(const Case&)>& value_of) {
  const std::vector<double> weights = weights_of(cases);
  std::multimap<double, double> sorted;
  for (size_t index = 0; index < cases.size(); ++index) sorted.emplace(value_of(cases[index]), weights[index]);
  double below = 0;
  for (const auto& [value, weight] : sorted) {
    if ((below += weight) >= 0.5) return value;
  }
  return 0;
}

std::string row(std::string_view title, const std::string& result, const std::vector<Case>& cases) {
  std::set<std::string> programs, kernels;
  for (const Case& item : cases) programs.insert(item.program), kernels.insert(item.program + item.kernel);
  return cases.empty() ? "" : format("| {} | {} | {} | {} |\n", title, result, programs.size(), kernels.size());
}

std::string count_row(std::string_view title, const std::vector<Case>& all, std::string_view metric, double tolerance,
                      double least = 0) {
  const auto cases = those(all, [&](const Case& item) { return base::value_at(item.measured, metric) > least; });
  const double close = percent_that(cases, [&](const Case& item) {
    return std::abs(item.simulated.find(metric)->second / item.measured.find(metric)->second - 1) <= tolerance;
  });
  return row(format("{} within {:g} %", title, 100 * tolerance), format("{:.0f} %", close), cases);
}

// Of two kernels of one program on one GPU, whether the one that `diff` would call faster was.
std::string ranking_row(const std::vector<Case>& cases, const sim::FittedConstants& constants) {
  int called = 0, right = 0;
  for (const Case& one : cases) {
    for (const Case& other : cases) {
      if (one.program != other.program || one.gpu.name != other.gpu.name) continue;
      const sim::TimeEstimate fast = sim::estimate_time(one.gpu, one.work, constants),
                              slow = sim::estimate_time(other.gpu, other.work, constants);
      if (slow.duration_ns <= fast.high_ns && fast.duration_ns >= slow.low_ns) continue;
      ++called;
      right += one.measured_ns() < other.measured_ns() ? 1 : 0;
    }
  }
  return format("| The faster of two kernels, where the ranges tell | {} of {} pairs | | |\n", right, called);
}

}  // namespace

std::vector<double> weights_of(const std::vector<Case>& cases) {
  std::map<std::string, double> counts;
  for (const Case& item : cases) ++counts[item.program];
  return base::transformed(cases, [&](const Case& item) { return 1 / counts[item.program] / counts.size(); });
}

std::string describe_errors(const std::vector<Case>& cases, const sim::FittedConstants& constants) {
  const auto estimate = [&](const Case& item) { return sim::estimate_time(item.gpu, item.work, constants); };
  const auto ratio = [&](const Case& item) { return estimate(item).duration_ns / item.measured_ns(); };
  const auto time_row = [&](const std::string& title, const std::vector<Case>& some) {
    return row(title,
               format("{:.1f} %; {:.0f} %; {:.0f} %",
                      100 * median_of(some, [&](const Case& item) { return std::abs(ratio(item) - 1); }),
                      percent_that(some, [&](const Case& item) { return std::abs(ratio(item) - 1) <= 0.25; }),
                      percent_that(some, [&](const Case& item) { return std::abs(std::log2(ratio(item))) <= 1; })),
               some);
  };
  std::string text = "| | Result | Programs | Kernels |\n|---|---|---|---|\n";
  text += time_row("Time: median error; within 25 %; within a factor of two", cases);
  std::set<std::string> gpus;
  for (const Case& item : cases) gpus.insert(item.gpu.name);
  for (const std::string& name : gpus) {
    const auto on_it = those(cases, [&](const Case& item) { return item.gpu.name == name; });
    text += time_row("On the " + name, on_it) + count_row("Its DRAM bytes", on_it, dram_bytes, 0.1, 1e6);
  }
  const double inside = percent_that(cases, [&](const Case& item) {
    return estimate(item).low_ns <= item.measured_ns() && item.measured_ns() <= estimate(item).high_ns;
  });
  const double width =
      median_of(cases, [&](const Case& item) { return estimate(item).high_ns / estimate(item).low_ns; });
  text += row("Time within its range; median of high over low", format("{:.0f} %; {:.1f}", inside, width), cases);
  return text + ranking_row(cases, constants) + count_row("DRAM bytes, above 1 MB,", cases, dram_bytes, 0.1, 1e6) +
         count_row("FP32 operations", cases, metrics::fp32_flop, 0.1) +
         count_row("FP64 operations", cases, metrics::fp64_flop, 0.1) +
         count_row("Global load sectors", cases, metrics::global_load_sectors, 0.01) +
         count_row("Global store sectors", cases, metrics::global_store_sectors, 0.01) +
         count_row("Shared load wavefronts", cases, metrics::shared_load_wavefronts, 0.1) +
         count_row("Instructions", cases, metrics::warp_instructions, 0.25);
}

std::string plot(const std::vector<Case>& cases, const sim::FittedConstants& constants) {
  // Both axes go from 1 µs to 1 s.
  constexpr double left = 70, bottom = 500, decade = 80, side = 6 * decade;
  const auto offset = [](double ns) { return decade * std::clamp(std::log10(ns) - 3, 0.0, 6.0); };
  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 580 555' width='580' font-family='sans-serif' "
      "font-size='13'>\n"
      "<rect width='580' height='555' fill='white'/>\n";
  double at = 0;
  for (const char* label : {"1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms", "1 s"}) {
    svg += format("<path d='M{} {}v-{}M{} {}h{}' stroke='#e4e4e4'/>", left + at, bottom, side, left, bottom - at, side);
    svg += format("<text x='{}' y='{}' text-anchor='middle'>{}</text>", left + at, bottom + 20, label);
    svg += format("<text x='{}' y='{}' text-anchor='end'>{}</text>\n", left - 6, bottom - at + 4, label);
    at += decade;
  }
  const double twofold = std::round(decade * std::log10(2.0));
  svg += format("<path d='M{0} {1}l{2} -{2}' stroke='#555'/>\n", left, bottom, side);
  svg += format("<path d='M{0} {1}l{4} -{4}M{2} {3}l{4} -{4}' stroke='#555' stroke-dasharray='4'/>\n", left + twofold,
                bottom, left, bottom - twofold, side - twofold);
  svg +=
      "<text x='310' y='545' text-anchor='middle'>Measured time. The dashed lines are a factor of two away.</text>\n"
      "<text transform='translate(14 260) rotate(-90)' text-anchor='middle'>Estimated time</text>\n";
  std::map<std::string, std::string> dots;
  for (const Case& item : cases) {
    dots[item.gpu.name] += format("M{:.0f} {:.0f}h0", left + offset(item.measured_ns()),
                                  bottom - offset(sim::estimate_time(item.gpu, item.work, constants).duration_ns));
  }
  constexpr const char* colours[] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"};
  size_t count = 0;
  for (const auto& [name, path] : dots) {
    const size_t y = 40 + 18 * count;
    svg += format("<path d='M86 {}h0{}' stroke='{}' stroke-width='5' stroke-linecap='round' opacity='0.8'/>", y, path,
                  colours[count++ % std::size(colours)]);
    svg += format("<text x='96' y='{}'>{}</text>\n", y + 4, name);
  }
  return svg + "</svg>\n";
}

}  // namespace wg::accuracy
