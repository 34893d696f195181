#include "analysis/derived_metrics.h"

#include <algorithm>
#include <cmath>

#include "analysis/occupancy.h"
#include "analysis/verdict.h"

namespace wg::analysis {
namespace {

constexpr double bytes_in_sector = 32;

// A value in a formula. One that is not known is NaN, and so is all that is computed from it.
struct Term {
  Term(double number = NAN, report::Origin origin = report::Origin::measured) : number(number), origin(origin) {}

  bool is_known() const { return std::isfinite(number); }
  Term with(double result, Term other) const { return {result, std::max(origin, other.origin)}; }
  friend Term operator+(Term left, Term right) { return left.with(left.number + right.number, right); }
  friend Term operator*(Term left, Term right) { return left.with(left.number * right.number, right); }
  friend Term operator/(Term left, Term right) { return left.with(left.number / right.number, right); }

  double number;
  report::Origin origin;
};

class Formulas {
 public:
  explicit Formulas(report::Metrics& metrics) : metrics_(metrics) {}

  Term operator[](std::string_view name) const {
    const auto metric = metrics_.find(name);
    return metric == metrics_.end() ? Term() : Term(metric->second.number, metric->second.origin);
  }

  void add(const std::string& name, Term value) {
    if (value.is_known()) metrics_.try_emplace(name, report::Value{value.number, value.origin});
  }

 private:
  report::Metrics& metrics_;
};

void add_other_forms(Formulas& known) {
  const std::string of_peak = ".avg.pct_of_peak_sustained_elapsed";
  known.add("dram__throughput" + of_peak, known["gpu__dram_throughput" + of_peak]);
  known.add("sm__cycles_elapsed.avg", known["gpc__cycles_elapsed.max"]);
  const Term cycles = known["sm__cycles_elapsed.avg"];
  const Term active_share = known["sm__cycles_active.avg"] / cycles;
  for (const MetricInfo& metric : catalogue()) {
    const std::string& name = metric.name;
    if (name.starts_with("sm__") && name.ends_with(of_peak)) {
      known.add(name, known[name.substr(0, name.rfind('_')) + "_active"] * active_share);
    }
    if (name.ends_with("_pred_on.sum")) known.add(name, known[name + ".per_cycle_elapsed"] * cycles);
  }
  for (const std::string operation : {"ld", "st"}) {
    const std::string ideal = "derived__ideal_sectors_mem_global_op_" + operation + ".sum";
    const Term sectors = known["l1tex__t_sectors_pipe_lsu_mem_global_op_" + operation + ".sum"];
    const Term requests = known["l1tex__t_requests_pipe_lsu_mem_global_op_" + operation + ".sum"];
    for (Term bytes :
         {known["smsp__sass_data_bytes_mem_global_op_" + operation + ".sum"],
          known["smsp__sass_average_data_bytes_per_sector_mem_global_op_" + operation + ".ratio"] * sectors,
          known["smsp__sass_average_data_bytes_per_sector_mem_global_op_" + operation + ".pct"] * sectors *
              (bytes_in_sector / 100)}) {
      // A request needs one sector at least, and threads that read one address need fewer than their bytes fill.
      const double needed = std::min(std::max(bytes.number / bytes_in_sector, requests.number), sectors.number);
      if ((bytes + sectors + requests).is_known()) known.add(ideal, bytes.with(std::round(needed), sectors));
    }
  }
}

void add_throughputs(Formulas& known, const std::vector<Load>& loads) {
  for (const Load& load : loads) {
    known.add(load.is_compute() ? compute_throughput : memory_throughput, {load.percent.number, load.percent.origin});
  }
}

Term operations_in(const Formulas& known, char precision) {
  const auto count = [&](const char* operation) {
    return known[format("smsp__sass_thread_inst_executed_op_{}{}_pred_on.sum", precision, operation)];
  };
  return count("add") + count("mul") + count("fma") * 2;
}

// The roofline is that of the precision whose pipe needs longer.
void add_roofline(Formulas& known, const gpu::Gpu& gpu) {
  const Term seconds = known[report::duration_metric] / 1e9;
  known.add("dram__bytes.sum.per_second", (known["dram__bytes_read.sum"] + known["dram__bytes_write.sum"]) / seconds);
  const Term singles = operations_in(known, 'f');
  const Term doubles = operations_in(known, 'd');
  known.add("derived__flop_fp32", singles);
  known.add("derived__flop_fp64", doubles);
  const bool is_double = doubles.number * gpu.fp32_lanes() > singles.number * gpu.fp64_lanes();
  const Term operations = is_double ? doubles : singles;
  if (!(operations.number > 0)) return;
  known.add("derived__flop_per_second", operations / seconds);
  known.add("derived__flop_per_dram_byte", operations / seconds / known["dram__bytes.sum.per_second"]);

  // Profilers may hold the clocks below their nominal rates.
  const auto either = [](Term measured, double nominal) {
    return measured.is_known() ? measured : Term(nominal > 0 ? nominal : NAN, report::Origin::estimated);
  };
  const Term clock = either(known["gpc__cycles_elapsed.avg.per_second"], 1e3 * gpu.clock_rate);
  const Term bandwidth = either(known["dram__bytes.sum.peak_sustained"] * known["dram__cycles_elapsed.avg.per_second"],
                                gpu.dram_bytes_per_second());
  const Term peak = clock * (2.0 * gpu.multiprocessor_count * (is_double ? gpu.fp64_lanes() : gpu.fp32_lanes()));
  if (!(peak.number > 0)) return;
  known.add("derived__flop_per_dram_byte_ridge", peak / bandwidth);
  const Term slope = known["derived__flop_per_dram_byte"] * bandwidth;
  if (slope.is_known())
    known.add("derived__flop_per_second_roof", peak.with(std::min(peak.number, slope.number), slope));
}

}  // namespace

void add_derived_metrics(const report::Launch& launch, report::Metrics& metrics) {
  Formulas known(metrics);
  add_other_forms(known);
  if (covers_the_gpu(metrics)) add_throughputs(known, loads_in(metrics));
  add_roofline(known, gpu_of(launch));
}

}  // namespace wg::analysis
