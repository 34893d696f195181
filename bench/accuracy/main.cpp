// Compares simulations with measurements, and fits the time model. docs/benchmarks.md says how to run it.
#include <fstream>
#include <iostream>
#include <iterator>
#include <set>

#include "errors.h"
#include "fit.h"
#include "platform/file.h"

int main(int count, char** arguments) try {
  using namespace wg::accuracy;
  if (count != 3 && count != 5)
    throw std::invalid_argument("usage: accuracy TABLE.tsv REPORT_FOLDER [LEFT_OUT PLOT.svg]");
  std::vector<Case> cases = load_cases(arguments[1], arguments[2]);
  if (cases.empty()) throw std::invalid_argument("no row of the table has its launch in a report");
  std::cout << "With the built-in constants:\n" << describe_errors(cases, {});
  if (count == 3) return 0;

  std::ifstream list(arguments[3]);
  const std::set<std::string> names(std::istream_iterator<std::string>(list), {});
  std::vector<Case> fitted = cases;
  std::erase_if(fitted, [&](const Case& item) { return names.contains(item.program); });
  std::erase_if(cases, [&](const Case& item) { return !names.contains(item.program); });
  if (fitted.empty() || cases.empty()) throw std::invalid_argument("some programs must be left out, and some not");
  const wg::sim::FittedConstants constants = fit_to(fitted);
  std::cout << "\nFitted to the others:\n" << describe(constants);
  std::cout << "\nLeft out:\n" << describe_errors(cases, constants);
  wg::platform::write_file(arguments[4], plot(cases, constants));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
