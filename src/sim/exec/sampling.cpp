#include "sim/exec/sampling.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace wg::sim {
namespace {

constexpr uint64_t fewest_blocks = 4;
// The first blocks may be unlike the rest, so a round is only so much larger than all before it.
constexpr uint64_t most_growth = 8;
// So many waves stand for the grid well enough.
constexpr uint64_t enough_waves = 16;
constexpr uint64_t fewest_surveyed = 8, most_surveyed = 32;

// Its multiples visit each of `count` places once, and any run of them is spread evenly.
uint64_t even_stride(uint64_t count) {
  auto stride = static_cast<uint64_t>(count / std::numbers::phi);
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

}  // namespace

Sampling::Sampling(const LaunchConfig& config, bool polls)
    : blocks_(volume_of(config.cluster.count_in(config.grid))),
      wave_blocks_(std::clamp<uint64_t>(config.resident_blocks / config.cluster.size(), 1, blocks_)),
      whole_waves_(blocks_ / wave_blocks_),
      budget_(*config.instruction_budget),
      polls_(polls),
      wave_stride_(even_stride(whole_waves_)) {
  // The blocks of a multiprocessor run together, since they find each other's data in its L1.
  const uint64_t count = std::max(config.multiprocessors / config.cluster.size(), 1U),
                 slots = (wave_blocks_ + count - 1) / count;
  const uint64_t stride = even_stride(count), slot_stride = even_stride(slots);
  for (uint64_t turn = 0; turn < count * slots; ++turn) {
    const uint64_t place = turn * slot_stride % slots * count + turn / slots * stride % count;
    if (place < wave_blocks_) first_wave_.push_back(place);
  }
}

uint64_t Sampling::block_at(uint64_t position) const {
  uint64_t turn = position / wave_blocks_, place = position % wave_blocks_;
  if (position >= survey_start_) {
    turn = waves_begun() + (position - survey_start_) % (whole_waves_ - waves_begun());
    place = (position - survey_start_) * even_stride(wave_blocks_) % wave_blocks_;
  }
  if (polls_ || turn == whole_waves_) return position;
  const auto wave = static_cast<uint64_t>((whole_waves_ / 2 + __uint128_t{turn} * wave_stride_) % whole_waves_);
  return wave * wave_blocks_ + (turn == 0 ? first_wave_[place] : place);
}

uint64_t Sampling::end_of_round(uint64_t done, uint64_t instructions) const {
  if (done == 0) return polls_ ? wave_blocks_ : std::min(fewest_blocks, wave_blocks_);
  if (instructions >= budget_) return done;
  const auto affordable =
      static_cast<uint64_t>(std::min(1.0 * done * budget_ / std::max<uint64_t>(instructions, 1), 1.0 * blocks_));
  const uint64_t end = std::max(done, std::min(affordable, done * most_growth));
  return end == blocks_ || end < wave_blocks_ ? end : end / wave_blocks_ * wave_blocks_;
}

uint64_t Sampling::begin_survey(uint64_t done) {
  survey_start_ = done;
  const uint64_t count = std::min({most_surveyed, done / 4, wave_blocks_});
  return polls_ || waves_begun() >= std::min(enough_waves, whole_waves_) || count < fewest_surveyed ? 0 : count;
}

double Sampling::worth_of(uint64_t sampled, std::span<const uint64_t> surveyed) const {
  const double count = surveyed.size(), usual = 1.0 * sampled / survey_start_;
  const double sum = std::accumulate(surveyed.begin(), surveyed.end(), 0.0), mean = sum / std::max(1.0, count);
  double squares = 0;
  for (const uint64_t instructions : surveyed) squares += (instructions - mean) * (instructions - mean);
  // Blocks that merely vary must not overrule the larger sample.
  if (surveyed.size() < fewest_surveyed || std::abs(mean - usual) <= 2.5 * std::sqrt(squares) / count)
    return survey_start_ + count;
  const double share_begun = 1.0 * waves_begun() * wave_blocks_ / blocks_;
  return (sampled + sum) / (usual * share_begun + mean * (1 - share_begun));
}

}  // namespace wg::sim
