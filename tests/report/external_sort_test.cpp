#include "report/external_sort.h"

#include <gtest/gtest.h>

#include <random>

namespace wg::report {
namespace {

struct Numbered {
  int value;
  int number;

  int key() const { return value; }
  friend bool operator==(const Numbered&, const Numbered&) = default;
};

TEST(ExternalSort, AgreesWithAStableSortAtAnySizeAndDisorder) {
  std::mt19937 random(7);
  ExternalSort<Numbered, 3, 4> sort;
  for (const int count : {0, 1, 12, 13, 24, 25, 500}) {
    for (const unsigned disorder : {1U, 3U, 40U, 5000U}) {
      std::vector<Numbered> expected, drained;
      for (int number = 0; number < count; ++number)
        sort.add(expected.emplace_back(Numbered{number / 2 + static_cast<int>(random() % disorder), number}));
      std::ranges::stable_sort(expected, {}, &Numbered::key);
      sort.drain([&](const Numbered& item) { drained.push_back(item); });
      EXPECT_EQ(drained, expected) << count << " items, disorder " << disorder;
    }
  }
}

}  // namespace
}  // namespace wg::report
