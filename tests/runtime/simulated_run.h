// Runs one of the test programs under the real warpglass.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "analysis/causes/diagnosis.h"
#include "platform/format.h"
#include "record/reader.h"

namespace wg::runtime_test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class SimulatedRun {
 public:
  // `command` starts with a program of this folder. `prefix` goes before warpglass, to set variables.
  explicit SimulatedRun(std::string_view command, std::string_view options = "", std::string_view prefix = "") {
    std::system(format("cd '{0}' && {1} '{2}/bin/warpglass' --backend sim -o run.wgr --keep-records records {3} -- "
                       "'{2}/tests/runtime/'{4} >out 2>err",
                       folder_.path(), prefix, WARPGLASS_BUILD_DIR, options, command)
                    .c_str());
    out = platform::read_file(folder_.path() + "/out");
    err = platform::read_file(folder_.path() + "/err");
    const report::Report report(folder_.path() + "/run.wgr");
    const analysis::Diagnosis diagnosis(report);
    program_status = report.run().exit_status.value_or(-1);
    completed_launches = diagnosis.launches().completed;
    for (const analysis::Cause& cause : diagnosis.causes()) {
      causes.push_back(cause.id);
      explanation += format("{} {} {}\n", cause.message, cause.fix, cause.command);
    }
  }

  // Of all processes, each in the order written.
  template <class Record>
  std::vector<Record> records() const {
    std::vector<Record> found;
    for (const std::string& file : record::files_in(folder_.path() + "/records")) {
      record::Reader reader(file);
      while (const auto frame = reader.next()) {
        if (frame->kind == Record::kind) found.push_back(frame->template as<Record>());
      }
    }
    return found;
  }

  std::vector<record::Launch> launches() const {
    auto all = records<record::Launch>();
    std::erase_if(all, [](const record::Launch& launch) { return launch.timing == record::Timing::none; });
    return all;
  }

  std::string out;
  std::string err;
  int64_t program_status;
  uint64_t completed_launches;
  std::vector<std::string> causes;
  std::string explanation;

 private:
  platform::TemporaryFolder folder_;
};

}  // namespace wg::runtime_test
