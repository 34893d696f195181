// CUPTI's Checkpoint API: device memory is saved, and host memory is not.
#include <cupti_checkpoint.h>

#include <cstring>

#include "machine.h"

namespace NV::Cupti::Checkpoint {

using namespace fake;
using SavedMemory = std::map<char*, std::string>;

FAKE_CALL(cuptiCheckpointSave, CUpti_Checkpoint) {
  require(params->pPriv == nullptr && params->ctx != nullptr, "save into a new checkpoint");
  if (!setting("unsaveable").empty()) return CUPTI_ERROR_UNKNOWN;
  auto* saved = new SavedMemory;
  for (const auto& [address, bytes] : machine().memory) saved->try_emplace(address, address, bytes);
  params->pPriv = saved;
  return CUPTI_SUCCESS;
}

FAKE_CALL(cuptiCheckpointRestore, CUpti_Checkpoint) {
  const auto& saved = *static_cast<SavedMemory*>(params->pPriv);
  require(saved.size() == machine().memory.size(), "allocate nothing between save and restore");
  for (const auto& [address, content] : saved) std::memcpy(address, content.data(), content.size());
  return CUPTI_SUCCESS;
}

FAKE_CALL(cuptiCheckpointFree, CUpti_Checkpoint) {
  delete static_cast<SavedMemory*>(params->pPriv);
  return CUPTI_SUCCESS;
}

}  // namespace NV::Cupti::Checkpoint
