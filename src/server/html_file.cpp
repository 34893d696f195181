// The viewer as one file: the page, followed by as many of its resources as fit.
#include <deque>

#include "server/bundle.h"

namespace wg::server {
namespace {

constexpr size_t most_compared_launches = 16;
// Each such pair takes all the counts of both.
constexpr size_t most_explained_launches = 6;
constexpr size_t most_launches_without_counters = 4000;

// What there is to include of one report.
class Contents {
 public:
  Contents(Bundle& bundle, const report::Report& report, size_t number, std::set<report::Id> kernels)
      : bundle_(&bundle), report_(&report), prefix_(format("{}/", number)), kernels_(std::move(kernels)) {}

  Contents* baseline = nullptr;

  void add_summaries() {
    const Json head = bundle_->add(prefix_ + "report");
    for (const Json& cause : head["causes"]) {
      for (const Json& place : cause.value("places", Json::array())) {
        if (place.contains("launch")) main_launches_.push_back(place["launch"]);
      }
    }
    bundle_->add(prefix_ + "catalogue");
    bundle_->add_list(prefix_ + "kernels", [&](const Json& kernel) {
      if (kernels_.contains(kernel["id"])) main_launches_.push_back(kernel["launch"]);
    });
    const Json advice = bundle_->add(prefix_ + "advice");
    for (const Json& finding : advice["rows"]) {
      if (finding.contains("launch")) main_launches_.push_back(finding["launch"]);
    }
    if (baseline != nullptr) bundle_->add(prefix_ + "diff/0");
    for (const char* key : {"system", "processes"}) bundle_->add_list(prefix_ + key);
    for (const char* kind : activity_kinds) bundle_->add(format("{}activities/{}/0", prefix_, kind));
    if (prefix_ != "0/") return;
    for (const char* key : {"0/ranks", "0/rejections", "0/gaps/all"}) bundle_->add(key);
    for (const char* kind : {"all", "0", "1", "2", "3"}) {
      bundle_->add(format("0/listing/all/{}/longest/=", kind));
      bundle_->add(format("0/totals/all/{}/=", kind));
    }
  }

  void add_main_launches() {
    for (const report::Id launch : main_launches_) add_launch(launch);
  }

  void add_main_code() {
    for (const report::Id launch : main_launches_) add_code(launch);
  }

  // Level by level, so that all tracks can be zoomed equally far.
  void add_tiles() {
    if (prefix_ != "0/") return;
    std::deque<std::array<int64_t, 3>> waiting;
    bundle_->add_list(prefix_ + "tracks", [&](const Json& track) {
      waiting.push_back({track["id"], report::root_level, 0});
    });
    for (; !waiting.empty(); waiting.pop_front()) {
      const auto [track, level, index] = waiting.front();
      const Json tile = bundle_->add(format("{}tile/{}/{}/{}", prefix_, track, level, index));
      if (tile["is_leaf"] == true || tile["level"] != level || level == 0) continue;
      for (int child = 0; child < 4; ++child) waiting.push_back({track, level - 1, index * 4 + child});
    }
  }

  void add_events() {
    if (prefix_ != "0/") return;
    for (const char* kind : activity_kinds) bundle_->add_list(format("{}activities/{}", prefix_, kind));
    for (const auto& table : report::event_tables()) {
      bundle_->add_list(format("{}events/{}", prefix_, static_cast<int>(table.kind)));
    }
  }

  // The page cannot judge a pair that is not here, so all are included that a reader is likely to choose.
  void add_comparisons() {
    if (prefix_ != "0/") return;
    for (const report::Id launch : likely_choices()) {
      for (const report::Id base : likely_choices()) add_once(format("0/pair/{}/0/{}", launch, base));
      if (baseline == nullptr) continue;
      for (const report::Id base : baseline->likely_choices()) add_once(format("0/pair/{}/1/{}", launch, base));
    }
    if (baseline != nullptr) bundle_->add_list("0/diff");
    const auto few = likely_choices().first(std::min(likely_choices().size(), most_explained_launches));
    for (const report::Id launch : few) {
      for (const report::Id base : few) {
        if (base == launch) continue;
        add_once(format("0/explanation/{}/0/{}", launch, base));
        add_beside(launch, *this, base);
      }
    }
  }

  void add_counted_launches() {
    for (const report::Id launch : report_->counted_launches()) {
      if (kernels_.contains(report_->launch(launch).kernel->id)) add_code(launch);
    }
  }

  void add_other_launches() {
    size_t without_counters = 0;
    for (const report::Id kernel : kernels_) {
      bundle_->add_list(format("{}launches/{}", prefix_, kernel), [&](const Json& launch) {
        if (launch["has_counters"] == false && ++without_counters > most_launches_without_counters) throw NoRoom();
        add_code(launch["id"]);
      });
    }
  }

 private:
  static constexpr const char* activity_kinds[] = {"api_call", "transfer", "nvtx_range", "unified_memory"};

  std::span<const report::Id> likely_choices() const {
    return std::span(added_launches_).first(std::min(added_launches_.size(), most_compared_launches));
  }

  void add_counterpart(report::Id launch) {
    const Json pair = bundle_->add(format("0/pair/{}", launch));
    if (pair.is_null()) return;
    baseline->add_launch(pair["baseline"]);
    counterparts_[launch] = pair["baseline"];
    const std::string both = format("{}/1/{}", pair["b"]["launch"].dump(), pair["a"]["launch"].dump());
    if (bundle_->has("0/explanation/" + both)) return;
    bundle_->add_list("0/changes/" + both);
    bundle_->add("0/explanation/" + both);
  }

  void add_beside(report::Id launch, Contents& other, report::Id base) {
    const report::Id ours = add_launch(launch), theirs = other.add_launch(base);
    if (ours == 0 || theirs == 0) return;
    other.add_code(base);
    add_once(format("0/beside/{}/{}{}", ours, other.prefix_, theirs));
  }

  // Returns the launch whose code stands for it, or 0.
  report::Id add_launch(report::Id id) {
    if (const auto done = code_launches_.find(id); done != code_launches_.end()) return done->second;
    const Json launch = bundle_->add(format("{}launch/{}", prefix_, id));
    bundle_->add_list(format("{}metrics/{}", prefix_, id));
    add_once(format("{}launches/{}/0", prefix_, launch["kernel_id"].get<report::Id>()));
    if (launch.contains("device_id"))
      add_once(format("{}occupancy/{}", prefix_, launch["device_id"].get<report::Id>()));
    if (baseline != nullptr) add_counterpart(id);
    added_launches_.push_back(id);
    return code_launches_[id] = launch.value("code_launch", report::Id{0});
  }

  void add_code(report::Id id) {
    const report::Id launch = add_launch(id);
    if (const auto base = base::value_at(counterparts_, id)) add_beside(id, *baseline, *base);
    if (launch == 0 || with_code_.contains(launch)) return;
    add_launch(launch);
    const Json code = bundle_->add(format("{}code/{}", prefix_, launch));
    for (const Json& file : code["files"]) {
      bundle_->add_list(format("{}lines/{}/{}", prefix_, launch, file["id"].get<report::Id>()));
    }
    bundle_->add_list(format("{}instructions/{}", prefix_, launch));
    with_code_.insert(launch);
  }

  void add_once(const std::string& key) {
    if (!bundle_->has(key)) bundle_->add(key);
  }

  Bundle* bundle_;
  const report::Report* report_;
  std::string prefix_;
  std::set<report::Id> kernels_;
  std::vector<report::Id> main_launches_;
  std::vector<report::Id> added_launches_;
  std::map<report::Id, report::Id> code_launches_;
  std::map<report::Id, report::Id> counterparts_;
  std::set<report::Id> with_code_;
};

struct Part {
  void (Contents::*add)();
  const char* lack;
};

// The most useful first.
constexpr Part parts[] = {
    {&Contents::add_main_launches, "the details of some kernels"},
    {&Contents::add_tiles, "the timeline's closest zoom"},
    {&Contents::add_main_code, "some source and instructions"},
    {&Contents::add_events, "the details of some timeline events"},
    {&Contents::add_counted_launches, "some launches with counters, other than each kernel's main one"},
    {&Contents::add_other_launches, "some launches that have no counters of their own"},
    {&Contents::add_comparisons, "some comparisons"},
};

}  // namespace

std::vector<std::string> write_html(std::ostream& out, std::span<const NamedReport> reports,
                                    const output::Selection& selection, uint64_t most_bytes) {
  Bundle bundle(out, reports);
  std::vector<Contents> contents;
  for (const NamedReport& named : reports) {
    std::set<report::Id> kernels;
    const auto chosen = output::selected_kernels(named.report, contents.empty() ? selection : output::Selection{});
    for (const report::KernelTotals& totals : chosen) kernels.insert(totals.kernel->id);
    contents.emplace_back(bundle, named.report, contents.size(), std::move(kernels));
  }
  if (contents.size() > 1) contents[0].baseline = &contents[1];
  out << viewer_page;
  for (Contents& report : contents) report.add_summaries();

  // Each part first gets a share of the room that is left, so that none is shut out. The rest goes to the first.
  constexpr uint64_t room_for_lacks = 1024;
  const uint64_t limit = most_bytes - std::min(most_bytes, room_for_lacks);
  std::vector<Part> unfinished(std::begin(parts), std::end(parts));
  for (const bool is_shared : {true, false}) {
    size_t shares = unfinished.size() + 2;
    for (const Part& part : std::exchange(unfinished, {})) {
      const uint64_t room = limit - std::min(limit, bundle.bytes());
      bundle.allow(bundle.bytes() + room / (is_shared ? shares-- : 1));
      try {
        for (Contents& report : contents) (report.*part.add)();
      } catch (const NoRoom&) {
        unfinished.push_back(part);
      }
    }
  }
  std::vector<std::string> lacks(unfinished.size());
  std::ranges::transform(unfinished, lacks.begin(), &Part::lack);
  Json all_lacks = lacks;
  if (!selection.kernel.empty()) all_lacks.push_back("the details of kernels that were not asked for");
  bundle.allow(UINT64_MAX);
  bundle.write("lacks", all_lacks);
  return lacks;
}

}  // namespace wg::server
