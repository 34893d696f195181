// libFuzzer's entry for other profilers' files. The content tells the format, so there is one entry, and each
// importer's target has a corpus of its own. What converts must also open.
#include "import/import.h"
#include "platform/file.h"
#include "report/timeline.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wg;
  static const platform::TemporaryFolder folder;
  const std::string input = folder.path() + "/input";
  const std::string path = folder.path() + "/report.wgr";
  platform::write_file(input, platform::text_of(std::as_bytes(std::span(data, size))));
  platform::write_file(path, "");
  try {
    import::convert(input, path, [](double){});
  } catch (const import::Unreadable&) {
    return 0;
  }
  const report::Report report(path);
  report.for_each_launch([&](const report::Launch& launch) { report.sites_of(launch.id); });
  using Event = report::TimedEvent;
  report::for_each_event(report, {Event::launch, Event::transfer, Event::api_call, Event::nvtx_range},
                         [](const Event&) {});
  return 0;
}
