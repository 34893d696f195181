#include "record/started.h"

#include <fstream>

#include "platform/file.h"

namespace wg::record {
namespace {

constexpr const char* started_file = "/started";
constexpr uint64_t most_started_bytes = 256 << 10;

}  // namespace

StartedList::StartedList(const std::string& run_folder) : path_(run_folder.empty() ? "" : run_folder + started_file) {}

void StartedList::add(std::string_view folder, std::string_view program, std::string_view injector) const noexcept {
  if (path_.empty()) return;
  constexpr std::string_view end("\0", 1);
  const std::string_view parts[] = {folder, end, program, end, injector, end};
  platform::append_quietly(path_.c_str(), parts, most_started_bytes);
}

std::vector<Started> started_in(const std::string& run_folder) {
  std::ifstream file(run_folder + started_file);
  std::vector<Started> programs;
  const auto read = [&](std::string& field) { return static_cast<bool>(std::getline(file, field, '\0')); };
  for (Started item; read(item.folder) && read(item.program) && read(item.injector);) programs.push_back(item);
  return programs;
}

}  // namespace wg::record
