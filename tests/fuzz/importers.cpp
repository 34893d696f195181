// libFuzzer's entry for other profilers' files. The content tells the format, so there is one entry, and each
// importer's target has a corpus of its own. What converts must also print.
#include <sstream>

#include "import/import.h"
#include "output/json.h"
#include "output/perfetto.h"
#include "platform/file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wg;
  static const platform::TemporaryFolder folder;
  const std::string input = folder.path() + "/input";
  const std::string path = folder.path() + "/report.wgr";
  platform::write_file(input, platform::text_of(std::as_bytes(std::span(data, size))));
  platform::write_file(path, "");
  try {
    import::convert(input, path);
  } catch (const import::Unreadable&) {
    return 0;
  }
  const report::Report report(path);
  std::ostringstream text;
  output::write_json(text, report, {});
  output::write_perfetto(text, report, {});
  return 0;
}
