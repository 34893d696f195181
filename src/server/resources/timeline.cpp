#include "base/text.h"
#include "report/threads.h"
#include "server/resources/resources.h"

namespace wg::server {
namespace {

using report::EventKind;

constexpr int64_t tracks_in_page = 400;
constexpr size_t most_tile_bytes = 900'000;
constexpr int64_t most_matching_kernels = 100'000;

// A GPU's own tracks come before its streams.
std::vector<const report::Track*> tracks_in_order(const report::ZoomLevels& zoom) {
  std::multimap<std::pair<const report::Process*, const report::Device*>, const report::Track*> of_gpus;
  for (const report::Track& track : zoom.gpu_tracks()) of_gpus.insert({{track.process, track.device}, &track});
  std::vector<const report::Track*> tracks;
  for (const report::Track& track : zoom.tracks()) {
    if (track.kind == EventKind::launch) {
      const auto [first, last] = of_gpus.equal_range({track.process, track.device});
      for (auto own = first; own != last; own = of_gpus.erase(own)) tracks.push_back(own->second);
    }
    tracks.push_back(&track);
  }
  return tracks;
}

Json track_json(const report::Track& track) {
  const report::Process& process = *track.process;
  Json row = {{"id", track.id},         {"kind", static_cast<int>(track.kind)},
              {"owner", track.owner},   {"lane", track.lane},
              {"events", track.events}, {"process", process.id},
              {"pid", process.pid},     {"command", clip(process.command, name_bytes)}};
  put_known(row, "rank", process.run->rank);
  if (track.state) row["state"] = name_of(*track.state);
  if (track.device != nullptr)
    row["gpu"] = {{"ordinal", track.device->ordinal}, {"name", clip(track.device->name, name_bytes)}};
  return row;
}

}  // namespace

report::EventNames names_matching(OpenReport& open, std::string_view text) {
  const bool is_whole = text.size() > 2 && text.starts_with('"') && text.ends_with('"');
  const std::string wanted = base::lower_case(is_whole ? text.substr(1, text.size() - 2) : text);
  const auto matches = [&](const std::string& name) {
    return is_whole ? base::lower_case(name) == wanted : base::contains(base::lower_case(name), wanted);
  };
  report::EventNames names;
  for (const auto& [id, kernel] : open.report().kernels()) {
    if (matches(open.label(kernel)) || matches(kernel.signature)) names[EventKind::launch].insert(id);
  }
  for (report::Id name = 0; name < std::ssize(report::movement_names); ++name) {
    for (const EventKind kind : {EventKind::transfer, EventKind::unified_memory}) {
      if (matches(event_label(open, kind, name, name_bytes))) names[kind].insert(name);
    }
  }
  if (const auto strings = report::names_matching(open.report(), wanted, is_whole); !strings.empty())
    names[EventKind::api_call] = names[EventKind::nvtx_range] = strings;
  return names;
}

std::string event_label(OpenReport& open, EventKind kind, report::Id name, size_t most_bytes) {
  if (kind == EventKind::launch) {
    const auto kernel = open.report().kernels().find(name);
    if (kernel == open.report().kernels().end()) throw report::DatabaseError("it is damaged: a kernel is missing");
    return clip(open.label(kernel->second), most_bytes);
  }
  const std::string text = report::event_name(open.report(), kind, name);
  if (kind == EventKind::api_call || kind == EventKind::nvtx_range) return clip(text, most_bytes);
  return text == "set" ? "memset" : base::replaced(text, "_", " ");
}

Json tracks_resource(OpenReport& open, Arguments& arguments) {
  const int64_t number = arguments.number();
  const auto thread_names = report::thread_names(open.report());
  Json page = page_of(tracks_in_order(open.zoom()), tracks_in_page, number, [&](const report::Track* track) {
    Json row = track_json(*track);
    const auto name = thread_names.find({track->process->id, track->owner});
    if (name != thread_names.end() && (track->kind == EventKind::api_call || track->kind == EventKind::nvtx_range))
      row["thread_name"] = clip(name->second, name_bytes / 2);
    return row;
  });
  int64_t end = 0;
  for (const report::Track& track : open.zoom().tracks()) end = std::max(end, track.end);
  page["end"] = end;
  if (const auto work = number == 0 ? analysis::span_of_main_work(open.zoom()) : std::nullopt)
    page["work"] = {{"start", work->from}, {"end", work->to}};
  return page;
}

// Marks are flat, seven numbers to each: start, length, count, busy, kind, id, and an index of `names`. For
// each name, `kernels` has its place in the list of kernels, or else -1.
Json tile_resource(OpenReport& open, Arguments& arguments) {
  const report::Id track = arguments.number();
  const int64_t level = std::min<int64_t>(arguments.number(), report::root_level);
  const auto tile = open.zoom().tile(track, static_cast<int>(level), arguments.number());
  if (!tile) throw NoSuchResource();
  Json marks = Json::array();
  Json names = Json::array();
  Json kernels = Json::array();
  const bool has_names = !open.zoom().is_of_gpu(track);
  std::map<std::pair<EventKind, report::Id>, int64_t> name_indexes;
  for (const auto& [start, end, count, busy, event, name] : tile->marks) {
    const auto [entry, is_new] = name_indexes.try_emplace({event.kind, name}, names.size());
    if (is_new && has_names) {
      names.push_back(event_label(open, event.kind, name, name_bytes));
      kernels.push_back(event.kind == EventKind::launch ? static_cast<int64_t>(open.place_of(name)) : -1);
    }
    for (const int64_t number : {start, end - start, count, busy, int64_t{event.kind}, event.id, entry->second}) {
      marks.push_back(number);
    }
  }
  return {{"track", track},
          {"level", tile->level},
          {"index", tile->index},
          {"is_leaf", tile->is_leaf},
          {"marks", std::move(marks)},
          {"names", std::move(names)},
          {"kernels", std::move(kernels)}};
}

// As many of them as fit, in order.
Json tiles_resource(OpenReport& open, Arguments& arguments) {
  Json tiles = Json::array();
  for (size_t bytes = 0; !arguments.is_empty();) {
    Json tile = tile_resource(open, arguments);
    bytes += to_text(tile).size();
    if (bytes > most_tile_bytes && !tiles.empty()) break;
    tiles.push_back(std::move(tile));
  }
  return tiles;
}

Json find_resource(OpenReport& open, Arguments& arguments) {
  const bool forward = arguments.word() == "next";
  const report::Moment from{arguments.number(), {arguments.event_kind(), arguments.number()}};
  const auto found = open.zoom().blocks().nearest(from, forward, names_matching(open, arguments.text()));
  if (!found) return nullptr;
  const auto [kind, id] = found->event;
  return outline_json(open, report::events_between(open.report(), kind, id, id).at(0), name_bytes);
}

// How many events match, and the places in the list of kernels of those that do.
Json matches_resource(OpenReport& open, Arguments& arguments) {
  report::EventNames names = names_matching(open, arguments.text());
  const int64_t total = analysis::list_events(open.zoom(), {.names = names}, analysis::EventOrder::earliest, 0).total;
  const auto place_json = [&](report::Id kernel) { return Json(open.place_of(kernel)); };
  return {{"total", total}, {"kernels", first_of(names[EventKind::launch], most_matching_kernels, place_json)}};
}

}  // namespace wg::server
