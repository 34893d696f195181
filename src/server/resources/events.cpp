// Details of the timeline's events, in pages by id, with the links between calls and the work that they started.
#include "analysis/timeline/gaps.h"
#include "analysis/wording.h"
#include "server/resources/resources.h"

namespace wg::server {
namespace {

using report::EventKind;

constexpr int64_t events_in_page = 64;
constexpr size_t most_links = 24;
constexpr int64_t most_ranges = 12;
constexpr size_t most_rejections = 200;

void put_details(Json& item, OpenReport& open, const report::TimedEvent& event) {
  Json& facts = item["facts"] = Json::array();
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) facts.push_back(Json::array({name, clip(text, name_bytes)}));
  };
  if (event.kind == EventKind::launch) {
    const report::Launch launch = open.launch(event.id);
    for (const auto& [name, shape] : {std::pair{"grid", launch.grid}, {"block", launch.block}}) {
      if (shape[0] != 0) add(name, format("{} × {} × {}", shape[0], shape[1], shape[2]));
    }
  } else if (event.kind == EventKind::api_call) {
    if (event.result != 0) add("result", analysis::error_text(event.source, event.result));
  } else if (event.kind == EventKind::nvtx_range) {
    add("domain", event.source);
  } else if (report::Activity{event.name}.counts_faults()) {
    add("faults", analysis::with_commas(std::llround(event.amount)));
  } else {
    add("from", event.source);
    add("to", event.destination);
    item["bytes"] = compact(event.amount);
  }
}

// A call links to its work, and work to its call.
void put_links(Json& item, OpenReport& open, EventKind kind, const std::vector<report::EventKey>& related) {
  item["links"] = Json::array();
  size_t count = 0;
  for (const report::EventKey& other : related) {
    if ((other.kind == EventKind::api_call) == (kind == EventKind::api_call) || ++count > most_links) continue;
    for (const report::TimedEvent& event : report::events_between(open.report(), other.kind, other.id, other.id)) {
      item["links"].push_back(outline_json(open, event, name_bytes / 2));
    }
  }
  item["link_count"] = count;
}

// The ranges around a page's events are listed once, and each event has indexes of them.
class RangeList {
 public:
  explicit RangeList(OpenReport& open) : open_(open), finder_(open.zoom()) {}

  Json around(const report::TimedEvent& event) {
    const report::EventBlocks& blocks = open_.zoom().blocks();
    const report::Id process = event.process->id;
    auto found = finder_.around(event.process, event.track,
                                {blocks.time_of(process, event.start), blocks.time_of(process, event.end)});
    std::erase_if(found, [&](const auto& range) { return range.event == report::EventKey{event.kind, event.id}; });
    return first_of(found, most_ranges, [&](const analysis::TrackedEvent& range) {
      const auto [entry, is_new] = indexes_.try_emplace(range.event.id, ranges.size());
      if (is_new) ranges.push_back(tracked_json(open_, range));
      return Json(entry->second);
    });
  }

  Json ranges = Json::array();

 private:
  OpenReport& open_;
  analysis::RangeFinder finder_;
  std::map<report::Id, size_t> indexes_;
};

}  // namespace

Json outline_json(OpenReport& open, const report::TimedEvent& event, size_t most_name_bytes) {
  const report::EventBlocks& blocks = open.zoom().blocks();
  Json item = {{"kind", static_cast<int>(event.kind)},
               {"id", event.id},
               {"start", blocks.time_of(event.process->id, event.start)},
               {"end", blocks.time_of(event.process->id, event.end)},
               {"name", event_label(open, event.kind, event.name_id, most_name_bytes)},
               {"process", event.process->id},
               {"owner", event.track}};
  if (event.device != nullptr) item["gpu"] = event.device->ordinal;
  return item;
}

Json rejections_resource(OpenReport& open, Arguments& /*arguments*/) {
  return first_of(report::rejected_launches(open.report(), most_rejections), most_rejections,
                  [&](const report::TimedEvent& call) { return outline_json(open, call, name_bytes); });
}

// Events that are not shown leave gaps, so a row is found by its id and not by its place.
Json events_resource(OpenReport& open, Arguments& arguments) {
  const EventKind kind = arguments.event_kind();
  const ListPage page(std::clamp<int64_t>(report::last_event_id(open.report(), kind), 0, report::latest_time),
                      events_in_page, arguments.number());
  const auto events = report::events_between(open.report(), kind, page.first + 1, page.first + events_in_page);
  std::set<report::CallKey> calls;
  for (const report::TimedEvent& event : events) {
    if (event.correlation != 0) calls.insert({event.process->id, event.correlation});
  }
  auto related = open.zoom().blocks().events_of(calls);
  RangeList list(open);
  Json resource = page.with_rows(events, [&](const report::TimedEvent& event) {
    Json item = outline_json(open, event, line_bytes);
    put_details(item, open, event);
    const std::vector<report::EventKey>& others = related[{event.process->id, event.correlation}];
    put_links(item, open, kind, others);
    // A GPU's work is within the ranges that its call was made in.
    const bool is_on_host = kind == EventKind::api_call || kind == EventKind::nvtx_range;
    const auto call = is_on_host ? std::optional(event) : analysis::call_among(open.report(), others);
    item["ranges"] = call ? list.around(*call) : Json::array();
    return item;
  });
  resource["ranges"] = std::move(list.ranges);
  return resource;
}

}  // namespace wg::server
