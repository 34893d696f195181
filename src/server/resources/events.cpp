// Details of the timeline's events, in pages by id, with the links between calls and the work that they started.
#include "analysis/wording.h"
#include "report/rows.h"
#include "server/resources/resources.h"

namespace wg::server {
namespace {

using report::EventKind;

constexpr int64_t events_in_page = 64;
constexpr int64_t widest_gap_between_ids = 1 << 20;
constexpr size_t most_links = 24;

// By kind: an amount, and two texts.
constexpr const char* detail_columns[] = {
    "0, grid_x || ' × ' || grid_y || ' × ' || grid_z, block_x || ' × ' || block_y || ' × ' || block_z",
    "bytes, source, destination",
    "result, api, ''",
    "0, (SELECT text FROM string WHERE string.id = domain), ''",
    "amount, event, ''",
};

void put_details(Json& event, EventKind kind, int64_t amount, const std::string& first, const std::string& second) {
  Json& facts = event["facts"] = Json::array();
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) facts.push_back(Json::array({name, clip(text, name_bytes)}));
  };
  if (kind == EventKind::launch || kind == EventKind::transfer) {
    add(kind == EventKind::launch ? "grid" : "from", first);
    add(kind == EventKind::launch ? "block" : "to", second);
  }
  if (kind == EventKind::api_call && amount != 0) add("result", analysis::error_text(first, amount));
  if (kind == EventKind::nvtx_range) add("domain", first);
  if (kind == EventKind::unified_memory && report::Activity{first}.counts_faults()) {
    add("faults", analysis::with_commas(amount));
  } else if (kind == EventKind::transfer || kind == EventKind::unified_memory) {
    event["bytes"] = amount;
  }
}

class EventDescriber {
 public:
  explicit EventDescriber(OpenReport& open) : open_(open), zero_(open.zoom().blocks().zero()) {
    for (const report::EventTable& table : report::event_tables()) {
      queries_.push_back(open.query(
          format("SELECT id, start_ns, end_ns, {}, process, {}, {}, {}, {} FROM {} WHERE {} AND id BETWEEN ? AND ?",
                 table.name, table.device, table.owner, table.correlation, detail_columns[table.kind], table.table,
                 table.is_shown)));
    }
  }

  Json describe(EventKind kind, report::Id first, report::Id last) {
    Json events = Json::array();
    std::vector<report::CallKey> calls;
    for (report::Statement& row = queries_[kind].with(first, last); row.step();) {
      Json& event = events.emplace_back(outline(kind, row, line_bytes));
      put_details(event, kind, row.integer(8), row.text(9), row.text(10));
      calls.push_back({row.integer(4), row.integer(7)});
    }
    std::set<report::CallKey> wanted(calls.begin(), calls.end());
    std::erase_if(wanted, [](const report::CallKey& call) { return call.correlation == 0; });
    auto related = open_.zoom().blocks().events_of(wanted);
    for (size_t index = 0; index < calls.size(); ++index) put_links(events[index], kind, related[calls[index]]);
    return events;
  }

 private:
  Json outline(EventKind kind, const report::Statement& row, size_t most_name_bytes) {
    Json event = {{"kind", static_cast<int>(kind)},
                  {"id", row.integer(0)},
                  {"start", report::time_since(zero_, row.integer(1))},
                  {"end", report::time_since(zero_, row.integer(2))},
                  {"name", event_name(open_, kind, row.integer(3), most_name_bytes)},
                  {"pid", report::required_row(open_.report().processes(), row.integer(4)).pid},
                  {"owner", row.integer(6)}};
    if (const auto* device = report::optional_row(open_.report().devices(), row.integer(5))) {
      event["gpu"] = device->ordinal;
    }
    return event;
  }

  // A call links to its work, and work to its call.
  void put_links(Json& event, EventKind kind, const std::vector<report::EventKey>& related) {
    event["links"] = Json::array();
    size_t count = 0;
    for (const report::EventKey& other : related) {
      if ((other.kind == EventKind::api_call) == (kind == EventKind::api_call) || ++count > most_links) continue;
      report::Statement& row = queries_[other.kind].with(other.id, other.id);
      if (row.step()) event["links"].push_back(outline(other.kind, row, name_bytes / 2));
    }
    event["linkCount"] = count;
  }

  OpenReport& open_;
  int64_t zero_;
  std::vector<report::Statement> queries_;
};

}  // namespace

// Events that are not shown leave gaps, so a row is found by its id and not by its place.
Json events_resource(OpenReport& open, Arguments& arguments) {
  const int64_t kind = arguments.number();
  if (kind >= std::ssize(report::event_tables())) throw NoSuchResource();
  report::Statement last = open.query("SELECT max(id) FROM " + report::event_tables()[kind].table);
  last.run();
  ListPage page(std::clamp<int64_t>(last.integer(0), 0, report::latest_time), events_in_page, arguments.number());
  const report::Id first = page.first() + 1;
  report::Statement next =
      open.query(format("SELECT min(id) FROM {} WHERE id >= {}", report::event_tables()[kind].table, first));
  next.run();
  if (next.integer(0) > first + widest_gap_between_ids)
    throw report::DatabaseError("it is damaged: events are missing");
  for (Json& event : EventDescriber(open).describe(static_cast<EventKind>(kind), first, first + events_in_page - 1)) {
    page.add(std::move(event));
  }
  return std::move(page).json();
}

}  // namespace wg::server
