#include "report/zoom_levels.h"

#include <algorithm>

#include "base/text.h"
#include "report/internal.h"

namespace wg::report {
namespace {

constexpr size_t most_lanes = 64;

constexpr const char* zoom_tables[] = {
    "clock_offset (process INTEGER PRIMARY KEY, offset_ns INTEGER NOT NULL)",
    R"(event_block (kind INTEGER NOT NULL, first_id INTEGER NOT NULL, last_id INTEGER NOT NULL,
                    first_start_ns INTEGER NOT NULL, last_start_ns INTEGER NOT NULL, least_correlation INTEGER NOT NULL,
                    most_correlation INTEGER NOT NULL, names INTEGER NOT NULL))",
    R"(track (id INTEGER PRIMARY KEY, process INTEGER NOT NULL, device INTEGER, kind INTEGER NOT NULL, owner INTEGER,
              lane INTEGER NOT NULL, events INTEGER NOT NULL, start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL))",
    R"(tile (track INTEGER NOT NULL, level INTEGER NOT NULL, position INTEGER NOT NULL, is_leaf INTEGER NOT NULL,
             marks BLOB NOT NULL, UNIQUE (track, level, position)))",
};

class TrackWriter {
 public:
  explicit TrackWriter(const Database& database) : database_(database), blocks_(database) {}

  // The first kind names the tracks.
  void write(std::initializer_list<EventKind> kinds) {
    const std::string query = base::joined(kinds, " UNION ALL ", [](EventKind kind) {
      const EventTable& table = event_tables()[kind];
      return format("SELECT process, {}, {}, start_ns, end_ns, {}, id, {} FROM {} WHERE {}", table.device, table.owner,
                    static_cast<int>(kind), table.name, table.table, table.is_shown);
    });
    kind_ = *kinds.begin();
    for (Statement row = database_.prepare(query + " ORDER BY 1, 2, 3, 4, 5 DESC"); row.step();) {
      const Group group{row.integer(0), row.integer(1), row.integer(2)};
      if (group != group_) finish_group();
      group_ = group;
      const int64_t start = blocks_.time_of(group[0], row.integer(3));
      const int64_t end = std::max(start, blocks_.time_of(group[0], row.integer(4)));
      add({start, end, 1, end - start, {static_cast<EventKind>(row.integer(5)), row.integer(6)}, row.integer(7)});
    }
    finish_group();
  }

 private:
  using Group = std::array<int64_t, 3>;  // Process, device and owner.

  struct Lane {
    Id track;
    TileCutter cutter;
    int64_t start;
    int64_t events = 0;
    int64_t end = 0;
  };

  void add(const Mark& event) {
    auto lane = std::ranges::find_if(lanes_, [&](const Lane& some) { return some.end <= event.start; });
    if (lane == lanes_.end()) {
      if (lanes_.size() < most_lanes) open_lane(event.start);
      lane = lanes_.end() - 1;
    }
    lane->cutter.add(event);
    lane->end = std::max(lane->end, event.end);
    ++lane->events;
  }

  void open_lane(int64_t start) {
    const Id track = ++last_track_;
    lanes_.push_back({track, TileCutter([this, track](const Tile& tile) {
                        database_.insert("tile", track, tile.level, tile.index, tile.is_leaf, Blob{encode_marks(tile)});
                      }),
                      start});
  }

  void finish_group() {
    for (int index = 0; Lane & lane : lanes_) {
      lane.cutter.finish();
      database_.insert("track", lane.track, group_[0], if_known(group_[1]), static_cast<int>(kind_), group_[2], index++,
                       lane.events, lane.start, lane.end);
    }
    lanes_.clear();
  }

  const Database& database_;
  EventBlocks blocks_;
  EventKind kind_{};
  Group group_{};
  std::vector<Lane> lanes_;
  Id last_track_ = 0;
};

void write_zoom_levels(const Database& database, std::string_view schema) {
  database.prepare("SAVEPOINT zoom").run();
  for (const char* table : zoom_tables) database.prepare(format("CREATE TABLE {}.{}", schema, table)).run();
  write_clock_offsets(database);
  write_event_blocks(database);
  TrackWriter writer(database);
  writer.write({EventKind::nvtx_range});
  writer.write({EventKind::api_call});
  writer.write({EventKind::launch, EventKind::transfer});
  writer.write({EventKind::unified_memory});
  database.prepare("RELEASE zoom").run();
}

const Database& with_zoom_levels(const Database& database) {
  if (!database.prepare("PRAGMA table_info(tile)").step()) write_zoom_levels(database, "temp");
  // Earlier releases stored the other tables without these.
  if (!database.prepare("PRAGMA table_info(gpu_tile)").step()) write_gpu_tracks(database, "temp");
  return database;
}

}  // namespace

void store_zoom_levels(const Database& database) {
  double events = 0;
  for (const EventTable& table : event_tables()) {
    events += static_cast<double>(database.number("SELECT max(id) FROM " + table.table).value_or(0));
  }
  if (events < least_events_to_store_zoom) return;
  write_zoom_levels(database, "main");
  write_gpu_tracks(database, "main");
}

ZoomLevels::ZoomLevels(const Report& report)
    : database_(Internal::database(report)), blocks_(with_zoom_levels(database_)) {
  // A process's threads come before its GPUs, and a thread's ranges before its calls.
  Statement row = database_.prepare(R"(
      SELECT id, process, device, kind, owner, lane, events, start_ns, end_ns FROM track WHERE kind BETWEEN 0 AND 4
      ORDER BY process, kind NOT IN (2, 3), device, kind = 4, owner, id)");
  while (row.step()) {
    tracks_.push_back({row.integer(0), &required_row(report.processes(), row.integer(1)),
                       optional_row(report.devices(), row.integer(2)), static_cast<EventKind>(row.integer(3)),
                       row.integer(4), row.integer(5), row.integer(6), row.integer(7), row.integer(8)});
  }
  row = database_.prepare(
      "SELECT id, process, device, events, start_ns, end_ns, state FROM gpu_track WHERE state BETWEEN 0 AND 2 ORDER BY "
      "id");
  while (row.step()) {
    gpu_tracks_.push_back({row.integer(0), &required_row(report.processes(), row.integer(1)),
                           optional_row(report.devices(), row.integer(2)), EventKind::launch, 0, 0, row.integer(3),
                           row.integer(4), row.integer(5), static_cast<GpuState>(row.integer(6))});
  }
}

std::vector<Collective> ZoomLevels::collectives() const {
  std::vector<Collective> all = read_collectives(database_);
  for (Collective& part : all) {
    part.start = blocks_.time_of(part.process, part.start);
    part.end = blocks_.time_of(part.process, part.end);
  }
  std::ranges::sort(all, {}, [](const Collective& part) { return std::tuple(part.kernel, part.end, part.launch); });
  return all;
}

std::optional<Tile> ZoomLevels::tile(Id track, int level, int64_t index) const {
  for (; level >= 0 && level <= root_level; ++level, index /= 4) {
    if (auto found = read_tile(database_, table_of(track), track, level, index)) return found;
  }
  return std::nullopt;
}

}  // namespace wg::report
