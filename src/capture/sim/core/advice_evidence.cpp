#include "capture/sim/core/advice_evidence.h"

#include <algorithm>
#include <utility>

#include "capture/sim/core/modules.h"
#include "capture/sim/core/program_exit.h"
#include "metrics/names.h"

namespace wg::capture {
namespace {

// A launch with fewer is over in a few microseconds, and gets no advice.
constexpr uint64_t fewest_instructions_to_probe = 4096;
constexpr uint64_t fewest_bytes_to_follow = 1 << 20;

// A sample has only some of the chunks, and two samples need not meet. They are taken to go on through the allocation.
sim::AllocationUse of_whole_grid(const sim::AllocationUse& use, double blocks_for_one) {
  const auto scaled = [&](uint64_t bytes) {
    return std::min(use.allocation.size, static_cast<uint64_t>(blocks_for_one * bytes));
  };
  return blocks_for_one == 1
             ? use
             : sim::AllocationUse{use.allocation, {}, scaled(use.bytes_read), scaled(use.bytes_written)};
}

uint64_t bytes_passed(const sim::AllocationUse& writer, const sim::AllocationUse& reader) {
  const uint64_t most = std::min(writer.bytes_written, reader.bytes_read);
  if (writer.chunks.empty() || reader.chunks.empty()) return most;
  const uint64_t chunks = std::ranges::count_if(reader.chunks, [&](const sim::ChunkUse& chunk) {
    const auto same = std::ranges::lower_bound(writer.chunks, chunk.index, {}, &sim::ChunkUse::index);
    return chunk.is_read && same != writer.chunks.end() && same->index == chunk.index && same->is_written;
  });
  return std::min(chunks * sim::chunk_bytes, most);
}

}  // namespace

LaunchEvidence AdviceEvidence::gather(const KernelCommand& command, const sim::LaunchConfig& config,
                                      const sim::LaunchResult& result) {
  LaunchEvidence evidence{accesses_of(command, config, result)};
  evidence.accesses->add_totals(config, result, evidence.totals);
  if (const uint64_t bytes = bytes_from_last_launch(config, result))
    evidence.totals.push_back({metrics::bytes_from_last_launch, static_cast<double>(bytes), true});
  return evidence;
}

// A kernel is probed again only for a launch of twice the work, which bounds the cost however many shapes it has.
std::shared_ptr<const sim::AccessEvidence> AdviceEvidence::accesses_of(const KernelCommand& command,
                                                                       const sim::LaunchConfig& config,
                                                                       const sim::LaunchResult& result) {
  const uint64_t instructions = result.totals[sim::Counter::warp_instructions];
  std::unique_lock lock(mutex_);
  Probed& probed = probed_[{command.function->id, command.block}];
  if (instructions < std::max(2 * probed.instructions, fewest_instructions_to_probe) ||
      command.function->is_of_framework || !sim::AccessEvidence::is_wanted(config, result))
    return probed.evidence;
  probed.instructions = instructions;
  lock.unlock();
  auto evidence =
      std::make_shared<sim::AccessEvidence>(command.function->kernel, config, result, is_cancelling_launches);
  lock.lock();
  return probed.evidence = std::move(evidence);
}

uint64_t AdviceEvidence::bytes_from_last_launch(const sim::LaunchConfig& config, const sim::LaunchResult& result) {
  // A launch that reads its data several times needs more than each element as it is made.
  const uint64_t loaded = gpu::sector_bytes * result.totals[sim::Counter::global_load_sectors];
  const bool reads_once = 2 * loaded <= 3 * result.distinct_bytes_read;
  const double blocks_for_one = 1.0 * gpu::volume_of(config.grid) / std::max<uint64_t>(result.blocks_finished, 1);
  const std::lock_guard lock(mutex_);
  const bool follows = std::exchange(last_launch_, config.launch_number) + 1 == config.launch_number;
  const std::vector<sim::AllocationUse> before = std::exchange(last_written_, {});
  uint64_t bytes = 0;
  for (const sim::AllocationUse& use : result.memory) {
    if (blocks_for_one * std::max(use.bytes_read, use.bytes_written) < fewest_bytes_to_follow) continue;
    sim::AllocationUse whole = of_whole_grid(use, blocks_for_one);
    for (const sim::AllocationUse& written : before) {
      if (reads_once && follows && written.allocation.serial == use.allocation.serial)
        bytes += bytes_passed(written, whole);
    }
    if (use.bytes_written > 0) last_written_.push_back(std::move(whole));
  }
  return bytes < fewest_bytes_to_follow ? 0 : bytes;
}

}  // namespace wg::capture
