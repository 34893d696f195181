#include <algorithm>
#include <cmath>

#include "metrics/accesses.h"
#include "report/instruction_counts.h"
#include "report/internal.h"
#include "report/record_file.h"

namespace wg::report {
namespace {

class MetricReader {
 public:
  MetricReader(const RecordFile& file, Writer& writer, const SiteResolver& resolve_site,
               const std::map<record::LaunchKey, Id>* only = nullptr)
      : file_(file), writer_(writer), resolve_site_(resolve_site), only_(only), reader_(file.path) {}

  void read() {
    count_site_records();
    for_each_frame(reader_, [&](const record::Frame& frame) {
      if (frame.kind == record::Kind::launch_metrics) add(frame.as<record::LaunchMetrics>(), frame.metrics());
      if (frame.kind == record::Kind::site_metrics) add(frame.as<record::SiteMetrics>(), frame.metrics());
      if (frame.kind == record::Kind::assumed_metrics) add(frame.as<record::AssumedMetrics>());
      if (frame.kind == record::Kind::site_base) add(frame.as<record::SiteBase>());
      if (const auto key = key_of_sites(frame); key && --records_left_[*key] == 0) finish_sites(*key);
    });
  }

 private:
  struct PendingSites {
    std::vector<InstructionCount> counts;
    std::optional<Id> base;
    std::vector<Id> instructions;  // That have records, and so take nothing from the base.
    metrics::Numbers sass_sums;
  };

  void for_each_frame(record::Reader& reader, const std::function<void(const record::Frame&)>& visit) const {
    for (uint64_t left = file_.frames_with_metrics; left > 0; --left) {
      if (const auto frame = reader.next()) visit(*frame);
    }
  }

  // The launch whose counts for each instruction this record adds to, if any.
  static std::optional<record::LaunchKey> key_of_sites(const record::Frame& frame) {
    if (frame.kind == record::Kind::site_metrics) return frame.as<record::SiteMetrics>().key;
    if (frame.kind == record::Kind::site_base) return frame.as<record::SiteBase>().key;
    if (frame.kind == record::Kind::assumed_metrics) return frame.as<record::AssumedMetrics>().key;
    return std::nullopt;
  }

  // A launch's counts are stored in one piece, and other records may come between them.
  void count_site_records() {
    record::Reader reader(file_.path);
    for_each_frame(reader, [&](const record::Frame& frame) {
      if (const auto key = key_of_sites(frame)) ++records_left_[*key];
    });
  }

  void finish_sites(record::LaunchKey key) {
    records_left_.erase(key);
    const auto launch = launch_id(key);
    if (!launch) return;
    auto [counts, base, instructions, sass_sums] = std::move(pending_[*launch]);
    pending_.erase(*launch);
    if (base) {
      std::ranges::sort(instructions);
      for (const InstructionCount& count : counts_.counts_of(*base)) {
        if (!std::ranges::binary_search(instructions, count.instruction)) counts.push_back(count);
      }
    }
    counts_.write(*launch, summed(std::move(counts)), base);
    if (sass_sums.empty()) return;
    metrics::Numbers totals;
    for (Statement& row = metrics_of(*launch); row.step();) totals[name_of_metric(row.integer(0))] = row.real(1);
    for (const auto& [name, value] : metrics::ideal_sectors_of(totals, sass_sums)) {
      writer_.set_metric(*launch, writer_.metric_id(name, Origin::measured), value);
    }
  }

  static bool is_usable(const record::Metric& metric) {
    return std::isfinite(metric.value) && !name_of(metric.origin).empty();
  }

  void add(const record::LaunchMetrics& record, std::span<const record::Metric> metrics) {
    const auto launch = launch_id(record.key);
    if (!launch || !is_latest(record)) return;
    for (const record::Metric& metric : metrics) {
      if (!is_usable(metric)) continue;
      if (reader_.text(metric.name) == metrics::duration) {
        set_duration_.run(std::llround(metric.value), launch);
      } else {
        writer_.set_metric(*launch, metric_id(metric), metric.value);
      }
    }
  }

  void add(const record::SiteMetrics& site, std::span<const record::Metric> metrics) {
    const auto launch = launch_id(site.key);
    if (!launch || !is_latest(site)) return;
    const Id instruction = instruction_id(site);
    PendingSites& pending = pending_[*launch];
    pending.instructions.push_back(instruction);
    metrics::Numbers sass_counts;
    for (const record::Metric& metric : metrics) {
      if (!is_usable(metric)) continue;
      if (site.cubin != 0 && std::ranges::count(metrics::sass_counters, reader_.text(metric.name)) > 0) {
        sass_counts.emplace(reader_.text(metric.name), metric.value);
      } else {
        pending.counts.push_back({instruction, metric_id(metric), metric.value});
      }
    }
    for (const auto& [name, value] : metrics::from_sass_counters(sass_counts)) {
      pending.counts.push_back({instruction, writer_.metric_id(name, Origin::measured), value});
      pending.sass_sums[name] += value;
    }
  }

  void add(const record::SiteBase& record) {
    const auto base = launch_id(record.base), launch = launch_id(record.key);
    // The record belongs to a launch's final counts.
    if (launch && !file_.interim_launches.contains(record.key)) pending_[*launch].base = base;
  }

  void add(const record::AssumedMetrics& record) {
    const auto executed = launch_id(record.executed), launch = launch_id(record.key);
    if (!executed || !launch) return;
    Statement& row = metrics_of(*executed);
    while (row.step()) writer_.set_metric(*launch, as_estimate(row.integer(0)), row.real(1));
    for (const auto& [instruction, metric, value] : counts_.counts_of(*executed)) {
      pending_[*launch].counts.push_back({instruction, as_estimate(metric), value});
    }
  }

  Statement& metrics_of(Id launch) {
    return database_.query("SELECT metric, value FROM launch_metric WHERE launch = ?", launch);
  }

  std::string name_of_metric(Id metric) {
    Statement& row = database_.query("SELECT name FROM metric WHERE id = ?", metric);
    row.step();
    return row.text(0);
  }

  Id as_estimate(Id metric) { return writer_.metric_id(name_of_metric(metric), Origin::estimated); }

  bool is_latest(const auto& metrics) const {
    const auto interim = file_.interim_launches.find(metrics.key);
    return metrics.revision == (interim == file_.interim_launches.end() ? 0 : interim->second.revision);
  }

  std::optional<Id> launch_id(record::LaunchKey key) {
    if (only_ != nullptr) return base::value_at(*only_, key);
    if (key != last_key_) {
      last_key_ = key;
      last_launch_ = database_.number("SELECT id FROM launch WHERE process = ? AND correlation = ? AND node = ?",
                                      file_.process, key.correlation, key.node);
    }
    return last_launch_;
  }

  Id metric_id(const record::Metric& metric) {
    return metrics_[static_cast<size_t>(metric.origin)].get(
        reader_, metric.name, [&](auto name) { return writer_.metric_id(name, metric.origin); });
  }

  Id instruction_id(const record::SiteMetrics& site) {
    Id& id = instructions_[{site.cubin, site.offset, site.function, site.instruction, site.file, site.line}];
    if (id != 0) return id;
    const std::string_view function = reader_.text(site.function);
    Disassembly code{std::string(reader_.text(site.file)), site.line, std::string(reader_.text(site.instruction)),
                     std::string(reader_.text(site.calls))};
    if (const auto cubin = file_.cubins.find(site.cubin); cubin != file_.cubins.end() && resolve_site_) {
      code = resolve_site_(cubin->second, function, site.offset);
    }
    return id = writer_.instruction_id(function, site.offset, site.cubin == 0 ? "ptx" : "sass", code);
  }

  const RecordFile& file_;
  Writer& writer_;
  const SiteResolver& resolve_site_;
  const std::map<record::LaunchKey, Id>* only_;
  record::Reader reader_;
  std::optional<record::LaunchKey> last_key_;
  std::optional<Id> last_launch_;
  std::array<TextRows, names_of(Origin{}).size()> metrics_;
  std::map<std::array<uint64_t, 6>, Id> instructions_;
  std::map<record::LaunchKey, uint64_t> records_left_;
  std::map<Id, PendingSites> pending_;
  Database& database_ = Internal::database(writer_);
  // A launch that was timed undisturbed keeps that time, should another run of the program have replayed it.
  Statement set_duration_ = database_.prepare(
      "UPDATE launch SET duration_ns = ?, timing = coalesce(timing, 'replayed') WHERE id = ? AND timing IS NOT "
      "'traced'");
  InstructionCountWriter counts_{writer_};
};

}  // namespace

void read_metrics(const RecordFile& file, Writer& writer, const SiteResolver& resolve_site) {
  MetricReader(file, writer, resolve_site).read();
}

void read_sampled_sites(const RecordFile& file, const std::map<record::LaunchKey, Id>& launches, Writer& writer) {
  MetricReader(file, writer, {}, &launches).read();
}

}  // namespace wg::report
