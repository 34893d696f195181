#include "report/gpu_tracks.h"

#include <queue>
#include <set>

#include "report/clocks.h"
#include "report/mark_reader.h"
#include "report/writer.h"

namespace wg::report {
namespace {

constexpr const char* gpu_tables[] = {
    R"(gpu_track (id INTEGER PRIMARY KEY, process INTEGER NOT NULL, device INTEGER, state INTEGER NOT NULL,
                  events INTEGER NOT NULL, start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL))",
    R"(gpu_tile (track INTEGER NOT NULL, level INTEGER NOT NULL, position INTEGER NOT NULL, is_leaf INTEGER NOT NULL,
                 marks BLOB NOT NULL, UNIQUE (track, level, position)))",
};

// Joins stretches that touch, and stores the result as a track.
class StateTrack {
 public:
  StateTrack(const Database& database, Id id)
      : database_(&database), id_(id), cutter_([&database, id](const Tile& tile) {
          database.insert("gpu_tile", id, tile.level, tile.index, tile.is_leaf, Blob{encode_marks(tile)});
        }) {}

  // In order of start.
  void add(int64_t start, int64_t end, EventKey event) {
    if (end <= start) return;
    if (count_ == 0 || start > open_.end) {
      if (count_++ == 0) {
        first_start_ = start;
      } else {
        cutter_.add(open_);
      }
      open_ = {start, end, 1, 0, event, 0};
    }
    open_.end = std::max(open_.end, end);
    open_.busy = open_.end - open_.start;
  }

  void finish(Id process, Id device, GpuState state) {
    if (count_ > 0) cutter_.add(open_);
    cutter_.finish();
    database_->insert("gpu_track", id_, process, if_known(device), static_cast<int>(state), count_, first_start_,
                      open_.end);
  }

 private:
  const Database* database_;
  Id id_;
  TileCutter cutter_;
  Mark open_{};
  int64_t count_ = 0;
  int64_t first_start_ = 0;
};

// The marks of several tracks, in order of start.
void merge_tracks(std::vector<MarkReader>& readers, const auto& visit) {
  using Head = std::pair<const Mark*, MarkReader*>;
  const auto is_later = [](const Head& left, const Head& right) { return left.first->start > right.first->start; };
  std::priority_queue<Head, std::vector<Head>, decltype(is_later)> heads(is_later);
  const auto advance = [&](MarkReader& reader) {
    if (const Mark* mark = reader.next()) heads.emplace(mark, &reader);
  };
  std::ranges::for_each(readers, advance);
  while (!heads.empty()) {
    const auto [mark, reader] = heads.top();
    heads.pop();
    visit(*mark);
    advance(*reader);
  }
}

void write_states(const Database& database, Id process, Id device, std::vector<MarkReader>& streams,
                  const std::set<Id>& collectives, Id& last_track) {
  StateTrack busy(database, ++last_track), overlapped(database, ++last_track), exposed(database, ++last_track);
  int64_t now = 0, computing_until = 0, communicating_until = 0;
  std::optional<EventKey> collective;
  const auto advance_to = [&](int64_t time) {
    const int64_t end = std::min(time, communicating_until);
    if (collective && end > now) {
      overlapped.add(now, std::min(end, computing_until), *collective);
      exposed.add(std::max(now, computing_until), end, *collective);
    }
    now = time;
  };
  merge_tracks(streams, [&](const Mark& mark) {
    busy.add(mark.start, mark.end, mark.event);
    if (mark.event.kind != EventKind::launch) return;
    advance_to(mark.start);
    const bool communicates = collectives.contains(mark.name);
    if (communicates) collective = mark.event;
    int64_t& until = communicates ? communicating_until : computing_until;
    until = std::max(until, mark.end);
  });
  advance_to(latest_time);
  busy.finish(process, device, GpuState::busy);
  if (!collective) return;
  overlapped.finish(process, device, GpuState::overlapped);
  exposed.finish(process, device, GpuState::exposed);
}

}  // namespace

void write_gpu_tracks(const Database& database, std::string_view schema) {
  database.prepare("SAVEPOINT gpu_tracks").run();
  for (const char* table : gpu_tables) database.prepare(format("CREATE TABLE {}.{}", schema, table)).run();
  std::set<Id> collectives;
  for (Statement row = database.prepare("SELECT id, name FROM kernel"); row.step();) {
    if (is_collective(row.text(1))) collectives.insert(row.integer(0));
  }
  std::map<std::pair<Id, Id>, std::vector<MarkReader>> streams_by_gpu;
  for (Statement row = database.prepare("SELECT process, device, id FROM track WHERE kind = 0"); row.step();)
    streams_by_gpu[{row.integer(0), row.integer(1)}].emplace_back(database, "tile", row.integer(2), Span{});
  Id last_track = std::clamp<Id>(database.number("SELECT max(id) FROM track").value_or(0), 0, latest_time);
  for (auto& [gpu, streams] : streams_by_gpu) {
    write_states(database, gpu.first, gpu.second, streams, collectives, last_track);
    streams.clear();
  }
  database.prepare("RELEASE gpu_tracks").run();
}

}  // namespace wg::report
