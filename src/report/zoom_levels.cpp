#include "report/zoom_levels.h"

#include <algorithm>

#include "report/external_sort.h"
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

struct TrackEvent {
  using Group = std::array<int64_t, 3>;  // Process, device and owner.

  Group group;
  int64_t start, end;
  EventKey event;
  Id name;

  // Of those that start together, the longest comes first.
  auto key() const { return std::tuple(group[0], group[1], group[2], start, ~end); }
};

// Reads the events of one kind, and writes their blocks.
void scan_events(const Database& database, EventKind kind, ExternalSort<TrackEvent>& events) {
  const EventTable& table = event_tables()[kind];
  EventBlockWriter blocks(database, kind);
  const std::string columns =
      format("process, {}, {}, start_ns, end_ns, id, {}, {}", table.device, table.owner, table.name, table.correlation);
  database.scan(columns, table.table, table.is_shown, [&](Values row) {
    const TrackEvent event{{row.integer(), row.integer(), row.integer()},
                           row.integer(),
                           row.integer(),
                           {kind, row.integer()},
                           row.integer()};
    events.add(event);
    blocks.add(event.event.id, event.group[0], event.start, row.integer(), event.name);
  });
  blocks.flush();
}

class TrackWriter {
 public:
  explicit TrackWriter(const Database& database) : database_(database), blocks_(database) {}

  void write(EventKind kind, ExternalSort<TrackEvent>& events) {
    kind_ = kind;
    events.drain([&](const TrackEvent& event) {
      if (event.group != group_) finish_group();
      group_ = event.group;
      const int64_t start = blocks_.time_of(group_[0], event.start);
      const int64_t end = std::max(start, blocks_.time_of(group_[0], event.end));
      add({start, end, 1, end - start, event.event, event.name});
    });
    finish_group();
  }

 private:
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
  TrackEvent::Group group_{};
  std::vector<Lane> lanes_;
  Id last_track_ = 0;
};

void write_zoom_levels(const Database& database, std::string_view schema) {
  database.prepare("SAVEPOINT zoom").run();
  for (const char* table : zoom_tables) database.prepare(format("CREATE TABLE {}.{}", schema, table)).run();
  write_clock_offsets(database);
  // Transfers share the tracks of launches. Times count from the first event of any kind, so all are read first.
  std::map<EventKind, ExternalSort<TrackEvent>> events;
  for (const EventTable& table : event_tables())
    scan_events(database, table.kind, events[table.kind == EventKind::transfer ? EventKind::launch : table.kind]);
  TrackWriter writer(database);
  for (const EventKind kind :
       {EventKind::nvtx_range, EventKind::api_call, EventKind::launch, EventKind::unified_memory})
    writer.write(kind, events[kind]);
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
