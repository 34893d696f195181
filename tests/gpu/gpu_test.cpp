#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "gpu/catalogue.h"
#include "gpu/description.h"
#include "gpu/occupancy.h"
#include "gpu/rates.h"
#include "platform/file.h"

namespace wg::gpu {
namespace {

using testing::HasSubstr;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string t4_text() { return to_text(choose("t4")); }

// Goes through a file, as --gpu does.
std::string complaint_about(const std::string& text) {
  const platform::TemporaryFolder folder;
  const std::string path = folder.path() + "/mine.tsv";
  platform::write_file(path, text);
  try {
    choose(path);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Catalogue, EveryGpuHasItsOwnShortNameAndSurvivesText) {
  std::set<std::string> names;
  for (const Gpu& gpu : built_in()) {
    EXPECT_TRUE(names.insert(gpu.short_name).second) << gpu.short_name;
    EXPECT_EQ(choose(gpu.short_name), gpu);
    EXPECT_EQ(from_text(to_text(gpu)), gpu);
  }
  EXPECT_GE(names.size(), 55);
}

TEST(Architecture, LanesAreThoseOfTheProgrammingGuide) {
  for (const auto& [architecture, lanes] :
       {std::pair{35U, 192U}, {52, 128}, {60, 64}, {61, 128}, {70, 64}, {75, 64}, {80, 64}, {86, 128}, {120, 128}}) {
    const Gpu gpu{.compute_capability_major = architecture / 10, .compute_capability_minor = architecture % 10};
    EXPECT_EQ(gpu.pipe_widths().fp32, lanes) << architecture;
  }
}

TEST(Architecture, SmallTuringChipsHaveNoTensorCores) {
  for (const char* name : {"gtx1650", "gtx1660super", "t400"}) EXPECT_EQ(choose(name).pipe_widths().tensor_fma, 0);
  EXPECT_EQ(choose("t4").pipe_widths().tensor_fma, 512);
  EXPECT_EQ(choose("h100").pipe_widths().tensor_fma, 2048);
}

TEST(Architecture, PeaksAreThoseOfTheDataSheets) {
  using enum TensorType;
  // Dense TFLOP/s, and GB/s.
  for (const auto& [name, type, tensor, dram] : {std::tuple{"v100", f16_f32, 125.0, 900.0},
                                                 {"a100", tf32, 156, 1555},
                                                 {"a100", f64, 19.5, 1555},
                                                 {"a10", s8, 250, 600},
                                                 {"l4", f8, 242, 300},
                                                 {"l40s", bf16, 362, 864},
                                                 {"rtx2080ti", f16, 107.6, 616},
                                                 {"rtx3090", f16_f32, 71, 936},
                                                 {"rtx4080", tf32, 48.7, 717},
                                                 {"rtx5090", f8, 419, 1792}}) {
    const Gpu gpu = choose(name);
    EXPECT_NEAR(2e-9 * tensor_fma(gpu, type) * gpu.multiprocessor_count * gpu.clock_rate / tensor, 1, 0.02) << name;
    EXPECT_NEAR(gpu.dram_bytes_per_second() / 1e9 / dram, 1, 0.01) << name;
  }
  EXPECT_EQ(tensor_fma(choose("t4"), bf16), 0);
  EXPECT_EQ(tensor_fma(choose("rtx4090"), f64), 0);
}

TEST(Architecture, L1IsWhatSharedMemoryLeaves) {
  EXPECT_EQ(choose("t4").l1_bytes_beside(0), 64 << 10);
  EXPECT_EQ(choose("t4").l1_bytes_beside(1 << 20), 32 << 10);
  EXPECT_EQ(choose("a100").l1_bytes_beside(16 << 10), 176 << 10);
}

TEST(Architecture, TheTableAgreesWithEveryGpu) {
  for (const Gpu& gpu : built_in()) {
    EXPECT_EQ(traits_of(gpu.architecture()).reserved_shared_memory, gpu.reserved_shared_memory_per_block) << gpu.name;
  }
}

TEST(Catalogue, NamesMatchInAnyCaseAndSpacing) {
  EXPECT_EQ(choose("RTX 3090").multiprocessor_count, 82);
  EXPECT_EQ(choose("tesla-t4").short_name, "t4");
  EXPECT_THAT([] { choose("rtx9"); }, testing::ThrowsMessage<std::runtime_error>(HasSubstr("rtx3090")));
}

TEST(Catalogue, TheDefaultRunsTheProgramsArchitecture) {
  for (const auto& [architecture, name] : {std::pair{52, "t4"},
                                           {75, "t4"},
                                           {80, "a100"},
                                           {86, "rtx3090"},
                                           {87, "rtx4090"},
                                           {90, "h100"},
                                           {100, "rtx5070ti"},
                                           {130, "rtx5070ti"}}) {
    EXPECT_EQ(default_for(architecture).short_name, name) << architecture;
  }
}

TEST(Description, AMissingBlockLimitFollowsFromTheArchitecture) {
  EXPECT_EQ(choose("rtx3080-oc").max_blocks_per_multiprocessor, 16);
}

TEST(Description, FilesAsPeopleSaveThemGiveTheSameGpu) {
  const std::string text = t4_text();
  for (const std::string& variant :
       {replaced(text, "\t", ","), replaced(text, "\t", " ; "), replaced(text, "\n", "\r\n"),
        replaced(text, "\n", "\t\t\n\t\n\n"), "\xEF\xBB\xBF" + text, "Our GPUs, 2026\n\n" + text + "# checked\n",
        replaced(text, "clock_rate", "Clock Rate"), replaced(text, "\t40\t", "\t40.0\t")}) {
    EXPECT_EQ(from_text(variant), choose("t4")) << variant;
  }
}

TEST(Description, ANameMayHoldSeparatorsAndQuotes) {
  Gpu gpu = choose("a100");
  gpu.name = "Lab \"B\", größe\t2";
  EXPECT_EQ(from_text(to_text(gpu)), gpu);
}

TEST(Description, MistakesAreNamed) {
  const std::string text = t4_text();
  EXPECT_THAT(complaint_about(""), HasSubstr("mine.tsv: no row names the columns"));
  EXPECT_THAT(complaint_about(replaced(text, "1590000", "1590")), HasSubstr("line 2: clock_rate is 1590, outside"));
  EXPECT_THAT(complaint_about(replaced(text, "1590000", "1.590.000")), HasSubstr("'1.590.000'"));
  EXPECT_THAT(complaint_about(replaced(text, "l2s_count", "slices")), HasSubstr("no value for l2s_count"));
  EXPECT_THAT(complaint_about(replaced(text, "chip", "Name")), HasSubstr("two columns are named name"));
  EXPECT_THAT(complaint_about(replaced(text, "1590000", "1\t590\t000")), HasSubstr("22 cells under 20 columns"));
  EXPECT_THAT(complaint_about(replaced(text, "\t7\t5\t", "\t44\t5\t")), HasSubstr("compute capability 44.5"));
  EXPECT_THAT(complaint_about(text + text.substr(text.find('\n'))), HasSubstr("2 GPUs"));
  EXPECT_THAT(complaint_about(text.substr(0, text.find('\n'))), HasSubstr("no GPU follows"));
  EXPECT_THAT(complaint_about(std::string("n\0a\0", 4)), HasSubstr("UTF-8"));
  EXPECT_THAT(complaint_about(std::string(2 << 20, ' ')), HasSubstr("1 MiB"));
}

TEST(Occupancy, EachResourceCanSetTheLimit) {
  const Gpu gpu = choose("rtx3090");
  EXPECT_EQ(theoretical_occupancy(gpu, {256, 16}).value().percent, 100);
  EXPECT_EQ(theoretical_occupancy(gpu, {32, 16}).value().blocks, 16);
  EXPECT_EQ(theoretical_occupancy(gpu, {256, 128}).value().limit_registers, 2);
  EXPECT_EQ(theoretical_occupancy(gpu, {128, 16, 40960}).value().warps, 8);
  EXPECT_EQ(theoretical_occupancy(gpu, {128, 16, 0, 101376}).value().blocks, 1);
}

TEST(Occupancy, ABlockThatDoesNotFitHasNone) {
  const Gpu gpu = choose("t4");
  EXPECT_EQ(theoretical_occupancy(gpu, {2048, 16}).value().blocks, 0);
  EXPECT_EQ(theoretical_occupancy(gpu, {1024, 72}).value().blocks, 0);
  EXPECT_EQ(theoretical_occupancy(gpu, {32, 16, 0, uint64_t{1} << 32}).value().blocks, 0);
  EXPECT_EQ(theoretical_occupancy(gpu, {32}).value().limit_registers, std::nullopt);
}

TEST(Occupancy, WorksFromNamedAttributesAndNotWithoutThem) {
  const Gpu source = choose("h100");
  Gpu device;
  EXPECT_FALSE(theoretical_occupancy(device, {256, 40}));
  for (const Attribute& attribute : attributes()) device.set(attribute.name, source.*attribute.field);
  device.set("max_warps_per_multiprocessor", -1);
  EXPECT_EQ(theoretical_occupancy(device, {256, 40}).value().percent, 75);
}

}  // namespace
}  // namespace wg::gpu
