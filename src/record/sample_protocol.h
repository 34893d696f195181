// What the collector and the simulating helper say to each other about one launch.
//
// The collector listens under a name of its own, and sends that name to warpglass, which starts a helper. The helper
// connects, is sent a SampleRequest, and then asks questions until it sends its SampleResult. Each is one message.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/local_socket.h"
#include "record/evidence/collector.h"
#include "record/records.h"

namespace wg::record {

// In the run's folder. It holds a SampleSpending, which all of the run's processes add to.
inline constexpr const char* sample_spending_file = "/sample-spending";

struct SampleSpending {
  uint64_t ns;
  uint64_t bytes;
};

// A binary::Image.
struct StoredImage {
  bool is_ptx = false;
  std::string target;
  int compression = 0;
  uint64_t expanded_bytes = 0;
  std::string stored;
  WG_FIELDS(is_ptx, target, compression, expanded_bytes, stored);
};

struct SampleRequest {
  std::string kernel;  // Mangled.
  Shape grid{}, block{};
  Shape cluster{};  // Zeros without clusters.
  uint32_t dynamic_shared_bytes = 0;
  bool is_cooperative = false;
  uint32_t registers = 0, static_shared_bytes = 0, local_bytes = 0;

  std::vector<std::vector<StoredImage>> parts;  // One for each source file that was linked.
  std::vector<std::string> files;               // To search, where the loading of the code was not seen.
  std::string gpu;
  std::map<std::string, int> attributes;

  uint64_t instructions = 0;  // Of warps. The sample aims to stay within these, half the time and `usual_bytes`.
  uint64_t time_ns = 0;
  uint64_t usual_bytes = 0, most_bytes = 0;
  bool keeps_code = true;
  WG_FIELDS(kernel, grid, block, cluster, dynamic_shared_bytes, is_cooperative, registers, static_shared_bytes,
            local_bytes, parts, files, gpu, attributes, instructions, time_ns, usual_bytes, most_bytes, keeps_code);
};

// The answer to `allocation` and `variable` is a DeviceRange, to `read` the bytes, and to `arguments` a list of texts:
// one for each parameter, or one for all.
enum class Ask { result, arguments, allocation, variable, read };
constexpr auto names_of(Ask) { return enum_names("result", "arguments", "allocation", "variable", "read"); }

inline constexpr uint64_t most_bytes_in_a_read = 1 << 20;

struct Question {
  Ask ask = Ask::result;
  uint64_t address = 0, bytes = 0;
  std::string text;  // A variable's name, the list of the parameters' sizes, or the result.
  WG_FIELDS(ask, address, bytes, text);
};

// Empty if there is none.
struct DeviceRange {
  uint64_t address = 0, size = 0;
  bool is_on_host = false;
  WG_FIELDS(address, size, is_on_host);
};

// Texts are given by their places in SampleResult::texts.
struct SampledMetric {
  uint32_t name = 0;
  bool is_estimate = false;
  double value = 0;
  WG_FIELDS(name, is_estimate, value);
};

struct SampledSite {
  uint32_t function = 0, index = 0, instruction = 0, file = 0, line = 0, calls = 0;
  std::vector<SampledMetric> metrics;
  WG_FIELDS(function, index, instruction, file, line, calls, metrics);
};

struct SampledSource {
  std::string path;
  uint64_t modified = 0, bytes = 0;
  WG_FIELDS(path, modified, bytes);
};

struct SampleResult {
  evidence::SampleObstacle obstacle = evidence::SampleObstacle::none;
  std::string problem;

  uint64_t blocks = 0;
  uint64_t model_ns = 0;
  bool fits_in_l2 = false;
  std::vector<std::string> texts;
  std::vector<SampledMetric> totals;
  std::vector<SampledSite> sites;
  std::vector<SampledSource> sources;
  WG_FIELDS(obstacle, problem, blocks, model_ns, fits_in_l2, texts, totals, sites, sources);
};

// Both fail if the other side has gone, or at the deadline.
bool send_message(platform::LocalSocket& socket, std::string_view message, platform::Deadline deadline);
std::optional<std::string> receive_message(platform::LocalSocket& socket, platform::Deadline deadline);

}  // namespace wg::record
