// The program cannot see a GPU.
#include "analysis/causes/rules.h"
#include "platform/format.h"

namespace wg::analysis {

void no_driver(Diagnosis& diagnosis) {
  const auto evidence = diagnosis.about("no-driver");
  if (evidence.empty() || !diagnosis.is_empty_and_unexplained()) return;
  const bool has_gpu = !evidence.front()["gpu"].empty();
  const bool in_container = !evidence.front()["container"].empty();
  diagnosis.add(
      {"no-driver", Effect::excludes,
       format("NVIDIA's driver, libcuda.so.1, cannot be loaded{}.",
              has_gpu ? ", though this machine has an NVIDIA GPU" : ", and no NVIDIA GPU is in sight"),
       format("{}, or simulate a GPU:", in_container ? "Start the container with the GPU (docker run --gpus all)"
                                        : has_gpu    ? "Install the driver"
                                                     : "Use a machine with a GPU"),
       diagnosis.rerun("--backend sim")});
}

void devices_hidden(Diagnosis& diagnosis) {
  const auto evidence = diagnosis.about("devices-hidden");
  // A program may hide the GPU from its helper processes on purpose.
  if (evidence.empty() || !diagnosis.is_empty_and_unexplained()) return;
  const std::string variable = evidence.front()["variable"];
  diagnosis.add({"devices-hidden", Effect::excludes,
                 format("{} is set to \"{}\", which leaves the program no GPU.", variable, evidence.front()["value"]),
                 "Set it to a GPU's number, such as 0, or remove it:", format("unset {}", variable)});
}

}  // namespace wg::analysis
