// What the real CUPTI can show without a driver.
#include <cupti.h>
#include <cupti_pcsampling.h>

#include <set>

#include "binary/cubin.h"
#include "binary/disassembly.h"
#include "binary/line_table.h"
#include "collector/activity_buffer.h"
#include "collector/fake_run.h"
#include "cupti/selection.h"
#include "platform/cuda_paths.h"
#include "platform/helper.h"
#include "record/reader.h"
#include "report/from_records.h"

namespace wg::collector_test {
namespace {

const cupti::HostApi& host_api() {
  static const cupti::HostApi api = [] {
    cupti::open_counter_libraries(real_cupti().path);
    return cupti::HostApi{platform::Library::open(real_cupti().path)};
  }();
  return api;
}

std::set<std::string> reported_names(const cupti::Selection& selection) {
  std::set<std::string> names;
  for (const std::string& metric : selection.configurations.at(0).metrics())
    names.insert(selection.reported_name(metric));
  return names;
}

TEST(RealCupti, EverySetIsValidOnEveryChip) {
  size_t checked = 0;
  for (const std::string& name : cupti::supported_chips(host_api())) {
    // Listed, but CUPTI cannot open it.
    if (name == "GV11B") continue;
    SCOPED_TRACE(name);
    const cupti::Chip chip(host_api(), name);
    EXPECT_EQ(cupti::select_metrics(chip, record::MetricSet::quick, {}).passes(), 1);
    const cupti::Selection usual = cupti::select_metrics(chip, record::MetricSet::standard, {});
    EXPECT_LE(usual.passes(), name == "GV100" ? 14 : 11);
    EXPECT_THAT(reported_names(usual), ::testing::IsSupersetOf({std::string_view(store_requests), metrics::duration}));
    EXPECT_GT(reported_names(cupti::select_metrics(chip, record::MetricSet::full, {})).size(), 90);
    ++checked;
  }
  EXPECT_GE(checked, 25);
}

TEST(RealCupti, ANamedMetricGetsItsSuffixOrItsNearestName) {
  const cupti::Selection selection =
      cupti::select_metrics(cupti::Chip(host_api(), "GH100"), record::MetricSet::none,
                            {"dram__bytes", "pcie__read_bytes.sum", "dram__byte_read.avg", "launch__grid_size"});
  ASSERT_EQ(selection.configurations.size(), 2);
  EXPECT_THAT(selection.configurations[0].metrics(), ElementsAre("dram__bytes.sum", metrics::duration));
  ASSERT_EQ(selection.unknown.size(), 1);
  EXPECT_EQ(selection.unknown[0].nearest, "dram__bytes_read.avg");
}

TEST(RealCupti, TheMetricsCommandTakesAGpuOrAChip) {
  const std::string warpglass = WARPGLASS_BUILD_DIR "/bin/warpglass";
  EXPECT_THAT(
      platform::output_of({warpglass, "metrics", "--chip", "RTX 3090", "--set", "quick", "--format", "json"}).value(),
      AllOf(HasSubstr(R"("chip": "GA102")"), HasSubstr(R"("passes": 1,)")));
  EXPECT_THAT(platform::output_of({warpglass, "metrics", "--chip", "gh100", "dram__bytes_r"}).value(),
              HasSubstr("dram__bytes_read "));
  EXPECT_FALSE(platform::output_of({warpglass, "metrics", "--chip", "GH999"}));
}

TEST(RealCupti, AMisspeltMetricStopsTheRunBeforeItStarts) {
  const auto said =
      platform::output_of({"sh", "-c", R"("$0" --backend gpu --metrics dram__byte_read.sum echo started 2>&1; echo $?)",
                           WARPGLASS_BUILD_DIR "/bin/warpglass"});
  EXPECT_THAT(said.value(), AllOf(HasSubstr("nearest is dram__bytes_read.sum"), Not(HasSubstr("started")),
                                  ::testing::EndsWith("2\n")));
}

TEST(RealCupti, EveryLaunchFunctionHasAHook) {
  const ReaderBench bench;
  size_t launch_functions = 0;
  for (const collector::KnownCall& call : bench.calls.of(record::Api::driver)) {
    const bool launches =
        (call.name.starts_with("cuLaunch") && call.name != "cuLaunchHostFunc") || call.name == "cuGraphLaunch";
    EXPECT_EQ(collector::is_launch(call.hook), launches) << call.name;
    launch_functions += static_cast<size_t>(launches);
  }
  EXPECT_GE(launch_functions, 12);
}

TEST(RealCupti, ActivityRecordsParse) {
  ActivityBuffer buffer;
  buffer.add(CUpti_ActivityMemcpy6{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                   .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                                   .bytes = 4096,
                                   .start = 10,
                                   .end = 20});
  buffer.add(CUpti_ActivityMemset4{.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = 64, .start = 30, .end = 35});
  buffer.add(CUpti_ActivityMemory4{.kind = CUPTI_ACTIVITY_KIND_MEMORY2,
                                   .memoryOperationType = CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION,
                                   .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_MANAGED,
                                   .bytes = 512,
                                   .timestamp = 5});
  buffer.add(
      CUpti_ActivityUnifiedMemoryCounter3{.kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
                                          .counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
                                          .value = 9,
                                          .start = 40,
                                          .end = 50});
  buffer.add_launch(3, "_Z5saxpyPf");
  ReaderBench bench;
  bench.reader.read(buffer.bytes);

  const std::string path = bench.folder.path() + "/run.wgr";
  report::build_from_records(bench.folder.path(), path);
  Seen seen;
  seen.read(path);
  ASSERT_THAT(seen.kernels, ElementsAre("saxpy"));
  EXPECT_EQ(seen.launches[0].duration, 2500);
  EXPECT_EQ(seen.launches[0].blocks, 12);
  const report::Report report(path);
  EXPECT_EQ(report.activities("api_call", 9).at(0).name, "cudaLaunchKernel");
  EXPECT_EQ(report.activities("transfer", 9).at(0).amount, 4096);
  EXPECT_EQ(report.activities("transfer", 9).at(1).amount, 64);
  EXPECT_EQ(report.activities("unified_memory", 9).at(0).amount, 9);
  EXPECT_EQ(report.memory_peaks().at(0).peak_bytes, 512);
}

TEST(RealCupti, SourceLinesAgreeButForThoseInCudasHeaders) {
  const cupti::Call<decltype(cuptiGetSassToSourceCorrelation)> correlate(host_api().library,
                                                                         "cuptiGetSassToSourceCorrelation");
  for (const char* file : {"/lines-75.cubin", "/lines-120.cubin"}) {
    std::string cubin = platform::read_file(fake_folder + file);
    const binary::ElfFile elf(platform::bytes_of(cubin));
    const binary::LineTable table(elf);
    std::set<uint32_t> lines;
    for (const binary::Symbol& symbol : elf.symbols()) {
      const std::string name(symbol.name);
      const char* function = name.c_str();
      const bool is_kernel = binary::kernels_in(elf).contains(name);
      for (uint64_t offset = 0; is_kernel && offset < symbol.size; offset += 16) {
        CUpti_GetSassToSourceCorrelationParams theirs{sizeof theirs, cubin.data(), function, cubin.size(), 0, offset};
        correlate(&theirs);
        const auto ours = table.find(function, offset);
        if (ours) lines.insert(ours->line);
        // Only line 3 is inlined, and that at line 6.
        if (ours) {
          EXPECT_EQ(ours->calls, ours->line == 3 ? format("6 {}\n", ours->file) : "") << file << ' ' << offset;
        }
        if (theirs.fileName != nullptr && std::string_view(theirs.fileName).ends_with("lines.cu")) {
          ASSERT_TRUE(ours) << file << ' ' << function << ' ' << offset;
          EXPECT_EQ(ours->line, theirs.lineNumber) << file << ' ' << function << ' ' << offset;
        }
        EXPECT_TRUE(!ours || ours->file.ends_with("lines.cu"));
        std::free(theirs.fileName);
        std::free(theirs.dirName);
      }
    }
    EXPECT_THAT(lines, ::testing::IsSupersetOf({3, 6, 7, 10})) << file;
  }
}

TEST(Cubin, TellsWhichKernelsPrint) {
  for (const char* file : {"/lines-75.cubin", "/lines-120.cubin"}) {
    const std::string cubin = platform::read_file(fake_folder + file);
    const binary::ElfFile elf(platform::bytes_of(cubin));
    EXPECT_TRUE(binary::may_call(elf, "talkative", "vprintf"));
    EXPECT_FALSE(binary::may_call(elf, "other", "vprintf"));
  }
}

TEST(Disassembly, GivesEachInstructionByItsOffsetInTheFunction) {
  const binary::Disassembly listing = binary::read_disassembly(R"(.text.helper:
        /*0000*/                   EXIT ;
        /*0100*/                   LDC R1, c[0x0][0x28] ;
.L_x_0:
        /*0110*/              @!P2 BRA `(.L_x_3) ;
)",
                                                               0x100);
  EXPECT_EQ(listing, (binary::Disassembly{{0, "LDC R1, c[0x0][0x28]"}, {16, "@!P2 BRA `(.L_x_3)"}}));
}

TEST(Disassembly, ComesFromNvdisasm) {
  const auto nvdisasm = platform::find_toolkit_program("nvdisasm");
  if (!nvdisasm) GTEST_SKIP() << "this toolkit has no nvdisasm";
  const std::string path = fake_folder + "/lines-75.cubin";
  const std::string cubin = platform::read_file(path);
  const binary::Disassembly listing =
      binary::disassemble(*nvdisasm, path, binary::ElfFile(platform::bytes_of(cubin)), "other");
  EXPECT_THAT(listing, ::testing::Contains(::testing::Pair(::testing::_, HasSubstr("STG"))));
  EXPECT_THAT(listing, Not(::testing::Contains(::testing::Pair(::testing::_, HasSubstr("LDG")))));
}

}  // namespace
}  // namespace wg::collector_test
