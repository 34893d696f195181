// Each test program runs the scenario that its argument names, and exits with 1 at the first check that fails.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#define CHECK(condition) \
  ((condition) ? void() : (std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), std::exit(1)))
#define FAILS(call, error) CHECK((call) == (error))
#define OK(...) CHECK((__VA_ARGS__) == 0)

struct Scenario {
  const char* name;
  void (*run)();
};

inline int run_scenario(const char* name, std::initializer_list<Scenario> scenarios) {
  for (const Scenario& scenario : scenarios) {
    if (std::strcmp(scenario.name, name) != 0) continue;
    scenario.run();
    return 0;
  }
  return 2;
}
