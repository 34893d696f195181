#include "sim/count/cache_model.h"

#include <algorithm>

#include "sim/timing/cache_replay.h"

namespace wg::sim {
namespace {

constexpr size_t most_events = 1 << 14;
constexpr uint32_t long_l1_shift = 4;
constexpr uint32_t first_l2_shift = 6;
constexpr uint64_t fewest_l2_lines = 64;

uint32_t last_l2_shift(uint64_t l2_bytes) {
  return std::max<int>(std::bit_width(l2_bytes / line_bytes / fewest_l2_lines), 1) - 1;
}

}  // namespace

CacheModel::CacheModel(const LaunchConfig& config)
    : config_(config),
      l1_(0, 0, most_events),
      long_l1_(long_l1_shift, long_l1_shift, most_events),
      l2_(std::min(first_l2_shift, last_l2_shift(config.l2_bytes)), last_l2_shift(config.l2_bytes), most_events) {}

SmSlot CacheModel::slot_of(uint64_t block) const {
  const uint32_t wave_blocks = std::max(config_.resident_blocks, 1u);
  const uint64_t turn = std::min<uint64_t>(block / wave_blocks, INT32_MAX) << 32;
  const uint32_t multiprocessor = static_cast<uint32_t>(block % wave_blocks) % config_.multiprocessors;
  return {turn, multiprocessor, highest_hash(turn, multiprocessor)};
}

uint32_t CacheModel::highest_hash(uint64_t turn, uint32_t multiprocessor) const {
  if (config_.cache_rates || is_stopped_) return 0;
  if (!feeds_l1(multiprocessor)) return l2_.highest_hash(turn);
  return std::max({l1_.highest_hash(turn), long_l1_.highest_hash(turn), l2_.highest_hash(turn)});
}

void CacheModel::settle() {
  l1_.thin();
  long_l1_.thin();
  l2_.thin();
}

void CacheModel::merge(const CacheModel& other) {
  l1_.merge(other.l1_);
  long_l1_.merge(other.long_l1_);
  l2_.merge(other.l2_);
}

bool CacheModel::add_inputs(std::vector<uint64_t>& words) {
  constexpr size_t most_compared = 1024;
  settle();
  words.insert(words.end(),
               {config_.l1_bytes, config_.resident_blocks, reinterpret_cast<uintptr_t>(config_.cache_rates.get())});
  for (const LineSample* sample : {&l1_, &long_l1_, &l2_}) {
    if (sample->events().size() > most_compared) return false;
    words.insert(words.end(), {sample->events().size(), sample->shift()});
    for (const auto& [turn, cache, access, allocation, line, sectors, requested] : sample->events())
      words.insert(words.end(),
                   {turn, uint64_t{cache} << 32 | access, allocation, uint64_t{line} << 4 | sectors, requested});
  }
  return true;
}

void CacheModel::estimate(std::span<const AccessPlan> accesses, std::span<const uint64_t> sectors,
                          LaunchResult& result) {
  const LaunchTraffic traffic{config_, accesses, sectors, result};
  result.cache_rates = config_.cache_rates ? config_.cache_rates
                                           : std::make_shared<const CacheRates>(replay(l1_, long_l1_, l2_, traffic));
  add_counts_at(*result.cache_rates, traffic);
}

}  // namespace wg::sim
