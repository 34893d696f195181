#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "capture/gpu/counters/instrument.h"

namespace wg::collector {
namespace {

constexpr size_t instructions_per_read = 2048;
constexpr size_t hardware_buffer_bytes = size_t{64} << 20;  // CUPTI's own choice is 512 MB.

// The period is 2^n cycles. This aims at a few thousand samples on each multiprocessor.
uint32_t sampling_period(double duration_ns) {
  constexpr double shortest = 5;
  constexpr double if_unknown = 10;
  constexpr double longest = 31;
  return static_cast<uint32_t>(duration_ns > 0 ? std::clamp(std::log2(duration_ns / 1024), shortest, longest)
                                               : if_unknown);
}

// Where CUPTI puts samples.
struct SampleBuffer {
  explicit SampleBuffer(size_t reason_count)
      : reasons(instructions_per_read * reason_count), instructions(instructions_per_read) {
    for (size_t index = 0; index < instructions.size(); ++index) {
      instructions[index].size = sizeof instructions[index];
      instructions[index].stallReason = &reasons[index * reason_count];
    }
    data.size = sizeof data;
    data.collectNumPcs = instructions.size();
    data.pPcData = instructions.data();
  }

  std::vector<CUpti_PCSamplingStallReason> reasons;
  std::vector<CUpti_PCSamplingPCData> instructions;
  CUpti_PCSamplingData data{};
};

class StallSampler : public Instrument {
 public:
  StallSampler(const Target& target, double duration_ns)
      : api_(target.api), context_(target.context), running_(lend(false)) {
    auto enable = for_context<CUpti_PCSamplingEnableParams>(context_);
    api_.sampling_enable(&enable);
    when_detached([&api = api_, &running = running_, context = context_] {
      auto stop = for_context<CUpti_PCSamplingStopParams>(context);
      if (running) api.sampling_stop.attempt(&stop);
      auto disable = for_context<CUpti_PCSamplingDisableParams>(context);
      api.sampling_disable.attempt(&disable);
    });
    configure(list_reasons(), sampling_period(duration_ns));
    auto start = for_context<CUpti_PCSamplingStartParams>(context_);
    api_.sampling_start(&start);
    running_ = true;
  }

  void read(Findings& findings) override {
    running_ = false;
    auto stop = for_context<CUpti_PCSamplingStopParams>(context_);
    api_.sampling_stop(&stop);
    take_samples(findings);
    do {
      auto params = WG_PARAMS(CUpti_PCSamplingGetDataParams, pcSamplingData);
      params.ctx = context_;
      params.pcSamplingData = &buffer_->data;
      api_.sampling_data(&params);
    } while (take_samples(findings) && buffer_->data.remainingNumPcs > 0);
  }

 private:
  template <class Params>
  static Params for_context(CUcontext context) {
    auto params = WG_PARAMS(Params, ctx);
    params.ctx = context;
    return params;
  }

  std::vector<uint32_t> list_reasons() {
    size_t count = 0;
    auto how_many = WG_PARAMS(CUpti_PCSamplingGetNumStallReasonsParams, numStallReasons);
    how_many.ctx = context_;
    how_many.numStallReasons = &count;
    api_.stall_reason_count(&how_many);

    std::vector<uint32_t> indices(count);
    std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> names(count);
    std::vector<char*> pointers(count);
    std::ranges::transform(names, pointers.begin(), [](auto& name) { return name.data(); });
    auto params = WG_PARAMS(CUpti_PCSamplingGetStallReasonsParams, stallReasons);
    params.ctx = context_;
    params.numStallReasons = count;
    params.stallReasonIndex = indices.data();
    params.stallReasons = pointers.data();
    api_.stall_reasons(&params);
    for (size_t index = 0; index < count; ++index) reason_names_[indices[index]] = pointers[index];
    return indices;
  }

  void configure(std::vector<uint32_t> reasons, uint32_t period) {
    buffer_ = &lend(SampleBuffer(reasons.size()));
    std::vector<CUpti_PCSamplingConfigurationInfo> settings;
    const auto set = [&](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
      return settings.emplace_back(CUpti_PCSamplingConfigurationInfo{type}).attributeData;
    };
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD).samplingPeriodData = {period};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON).stallReasonData = {reasons.size(), reasons.data()};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE).hardwareBufferSizeData = {
        hardware_buffer_bytes};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE).collectionModeData = {
        CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL).enableStartStopControlData = {1};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER).samplingDataBufferData = {&buffer_->data};

    auto params = WG_PARAMS(CUpti_PCSamplingConfigurationInfoParams, pPCSamplingConfigurationInfo);
    params.ctx = context_;
    params.numAttributes = settings.size();
    params.pPCSamplingConfigurationInfo = settings.data();
    api_.sampling_configure(&params);
  }

  // False if there were none.
  bool take_samples(Findings& findings) {
    const size_t count = std::min(size_t{buffer_->data.totalNumPcs}, instructions_per_read);
    buffer_->data.totalNumPcs = 0;
    for (const CUpti_PCSamplingPCData& instruction : std::span(buffer_->data.pPcData, count)) {
      if (instruction.functionName == nullptr) continue;
      const Site site{static_cast<uint32_t>(instruction.cubinCrc), instruction.functionName, instruction.pcOffset};
      Values& values = findings.sites[site];
      for (const auto& reason : std::span(instruction.stallReason, instruction.stallReasonCount)) {
        const auto name = reason_names_.find(reason.pcSamplingStallReasonIndex);
        if (name != reason_names_.end()) values[name->second] += reason.samples;
      }
    }
    return count > 0;
  }

  const CounterApi& api_;
  CUcontext context_;
  bool& running_;
  SampleBuffer* buffer_ = nullptr;
  std::map<uint32_t, std::string> reason_names_;
};

}  // namespace

std::unique_ptr<Instrument> attach_stall_sampler(const Target& target, double duration_ns) {
  return std::make_unique<StallSampler>(target, duration_ns);
}

}  // namespace wg::collector
