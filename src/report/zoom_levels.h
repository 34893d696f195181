// The timeline, arranged for drawing at any scale. A large report stores this; for a small one it is made when needed.
#pragma once

#include <optional>
#include <vector>

#include "report/event_blocks.h"
#include "report/gpu_tracks.h"
#include "report/mark_reader.h"
#include "report/report.h"

namespace wg::report {

// Fewer events than this are arranged in a fraction of a second.
inline constexpr int64_t least_events_to_store_zoom = 200'000;

// Adds the tables of the timeline to a new report, if it has enough events.
void store_zoom_levels(const Database& database);

// One row of the timeline. Events that overlap are in different lanes, until those run out.
struct Track {
  Id id;
  const Process* process;
  const Device* device;  // May be null.
  EventKind kind;        // A stream's is `launch`, though it holds transfers too.
  int64_t owner;         // The stream or thread.
  int64_t lane;
  int64_t events;
  int64_t start;
  int64_t end;
  std::optional<GpuState> state;  // Of a GPU's own track, which has no events of its own.

  bool touches(Span span) const { return start <= span.to && end >= span.from; }
};

class ZoomLevels {
 public:
  explicit ZoomLevels(const Report& report);

  const EventBlocks& blocks() const { return blocks_; }
  const std::vector<Track>& tracks() const { return tracks_; }
  // By process and GPU, and then by state.
  const std::vector<Track>& gpu_tracks() const { return gpu_tracks_; }

  bool is_of_gpu(Id track) const { return !gpu_tracks_.empty() && track >= gpu_tracks_.front().id; }

  // That tile, or the leaf above it. Nothing if there is no such track or time.
  std::optional<Tile> tile(Id track, int level, int64_t index) const;
  MarkReader marks(const Track& track, Span span = {}) const { return {database_, table_of(track.id), track.id, span}; }
  // On the timeline's clock, by kernel and then by end.
  std::vector<Collective> collectives() const;

 private:
  std::string_view table_of(Id track) const { return is_of_gpu(track) ? "gpu_tile" : "tile"; }

  const Database& database_;
  EventBlocks blocks_;
  std::vector<Track> tracks_;
  std::vector<Track> gpu_tracks_;
};

}  // namespace wg::report
