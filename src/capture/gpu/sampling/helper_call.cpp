#include "capture/gpu/sampling/helper_call.h"

#include <atomic>
#include <system_error>

#include "base/containers.h"
#include "platform/self.h"

namespace wg::collector {
namespace {

std::optional<platform::LocalSocket> start_helper(const std::string& service, platform::Deadline deadline) try {
  const std::string name = format("{}-{}-{:x}", service, platform::thread_id(), platform::wall_clock_ns());
  platform::LocalListener listener(name);
  auto warpglass = platform::LocalSocket::connect(service, deadline);
  if (!warpglass || !record::send_message(*warpglass, name, deadline)) return std::nullopt;
  return listener.accept(deadline);
} catch (const std::system_error&) {
  return std::nullopt;
}

}  // namespace

record::SampleResult call_helper(const std::string& service, record::SampleRequest request, const DeviceReader& reader,
                                 platform::Deadline deadline, uint64_t& bytes_read) {
  using record::Ask;
  auto helper = start_helper(service, deadline);
  if (!helper) return {SampleObstacle::no_helper};
  // The rest is for the result to get here.
  request.time_ns = std::chrono::nanoseconds(platform::time_until(deadline)).count() * 4 / 5;
  std::string answer = serialise(request);
  while (std::chrono::steady_clock::now() < deadline && record::send_message(*helper, answer, deadline)) {
    const std::optional<std::string> message = record::receive_message(*helper, deadline);
    if (!message) break;
    const auto question = deserialise<record::Question>(*message);
    switch (question.ask) {
      case Ask::result: return deserialise<record::SampleResult>(question.text);
      case Ask::allocation: answer = serialise(reader.allocation_at(question.address)); break;
      case Ask::variable: answer = serialise(reader.variable(question.text)); break;
      case Ask::read:
        if (question.bytes > record::most_bytes_in_a_read) return {SampleObstacle::crashed};
        bytes_read += question.bytes;
        answer = reader.read(question.address, question.bytes);
        break;
      case Ask::arguments:
        const auto arguments = reader.arguments(deserialise<std::vector<uint32_t>>(question.text));
        if (!arguments) return {SampleObstacle::arguments};
        answer = serialise(*arguments);
    }
  }
  return {std::chrono::steady_clock::now() >= deadline ? SampleObstacle::time : SampleObstacle::crashed};
}

void write_sample(Recording& recording, uint32_t correlation, const SampledLaunch& launch,
                  const record::SampleResult& result) {
  static std::atomic<uint64_t> next_node = UINT64_MAX;
  record::Writer& writer = recording.writer;
  const record::LaunchKey key{correlation, next_node--};
  const auto texts = base::transformed(result.texts, [&](const std::string& text) { return writer.text(text); });
  const auto tail_of = [&](const std::vector<record::SampledMetric>& metrics) {
    return base::transformed(metrics, [&](const record::SampledMetric& metric) {
      const bool is_exact = !metric.is_estimate && !launch.follows_other_nodes;
      return record::Metric{texts.at(metric.name), is_exact ? record::Origin::simulated : record::Origin::estimated,
                            metric.value};
    });
  };
  for (const record::SampledSite& site : result.sites) {
    writer.append(record::SiteMetrics{key, 0, site.index, texts.at(site.function), texts.at(site.instruction),
                                      texts.at(site.file), site.line, 0, texts.at(site.calls)},
                  tail_of(site.metrics));
  }
  // Last, so that a process that is killed leaves all of it or nothing.
  writer.append(record::Sample{key, result.blocks, result.model_ns, writer.text(launch.kernel), launch.grid,
                               launch.block, result.fits_in_l2 ? 1U : 0U},
                tail_of(result.totals));
}

}  // namespace wg::collector
