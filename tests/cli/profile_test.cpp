#include "shell.h"

namespace wg::cli_test {
namespace {

using Profile = Shell;

TEST_F(Profile, TheProgramKeepsItsStreamsAndItsStatus) {
  EXPECT_EQ(run("echo x | $WG steps 2 echo fail"), 7);
  EXPECT_EQ(out, "..x");
  EXPECT_THAT(err, AllOf(HasSubstr("increment"), HasSubstr("~ marks an estimate"), Not(HasSubstr("\x1b"))));
  EXPECT_FALSE(left_temporary_files());
}

TEST_F(Profile, JsonHasTheFixedKeys) {
  ASSERT_EQ(run("warpglass --gpu rtx3090 transpose"), 0) << err;
  EXPECT_THAT(err, HasSubstr("to[x * n + y] = from[y * n + x];"));
  const Json all = report();
  EXPECT_EQ(all["version"], 1);
  EXPECT_EQ(all["backend"], "sim");
  EXPECT_EQ(all["complete"], true);
  EXPECT_EQ(all["causes"], Json::array());
  EXPECT_EQ(all["devices"][0]["compute_capability"], "8.6");
  const Json& direct = all["launches"][0];
  EXPECT_EQ(direct["signature"], "direct(float const*, float*)");
  EXPECT_EQ(direct["block"], Json({32, 8, 1}));
  EXPECT_EQ(direct["metrics"]["gpu__time_duration.sum"]["origin"], "estimated");
  EXPECT_EQ(direct["metrics"]["l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"],
            Json({{"value", 512 * 512}, {"unit", "sectors"}, {"origin", "simulated"}}));
  EXPECT_THAT(ids_of(direct["sections"]), ::testing::IsSupersetOf({"speed-of-light", "memory", "launch", "occupancy"}));
  EXPECT_THAT(ids_of(direct["advice"]), ElementsAre("uncoalesced-global"));
  EXPECT_EQ(all["launches"][2]["advice"], Json::array());
}

TEST_F(Profile, TraceSumsUpCallsCopiesAndMemory) {
  ASSERT_EQ(run("warpglass trace --backend sim program_advice tiny-copies bad"), 0);
  EXPECT_THAT(err, AllOf(HasSubstr("host to device   1,024"), HasSubstr("cudaMemcpy"), HasSubstr("16.0 MiB")));
}

TEST_F(Profile, AReportIsReplacedOnlyOnRequestAndThenTheProgramHasNotRun) {
  ASSERT_EQ(run("RANK=3 $WG -o 'run-%q{RANK}' steps 1"), 0);
  EXPECT_EQ(run("$WG -o run-3 steps 2"), 2);
  EXPECT_EQ(out, "");
  EXPECT_THAT(err, HasSubstr("-f"));
  EXPECT_EQ(report("run-3.wgr")["launches"].size(), 1);
  EXPECT_EQ(run("$WG -f -o run-3 steps 2"), 0);
  EXPECT_EQ(report()["launches"].size(), 2);
}

TEST_F(Profile, RunsAtOnceDoNotCollide) {
  run("for n in 1 2 3 4; do $WG -o run$n steps $n & $WG steps 9 & done; wait");
  for (size_t count = 1; count <= 4; ++count) EXPECT_EQ(report(format("run{}.wgr", count))["launches"].size(), count);
  EXPECT_EQ(report()["complete"], true);
  EXPECT_FALSE(left_temporary_files());
}

TEST_F(Profile, WrongUsageStopsBeforeTheProgramStarts) {
  for (const char* options :
       {"--no-such", "-c 0", "-s -1", "-k 'regex:('", "--gpu nonesuch", "-o no/folder/x", "-o %z", "--delay soon"}) {
    EXPECT_EQ(run(format("$WG {} steps 1", options)), 2) << options;
    EXPECT_EQ(out, "");
    EXPECT_THAT(err, ::testing::StartsWith("warpglass: "));
  }
  EXPECT_EQ(run("warpglass show"), 2);
  EXPECT_THAT(err, HasSubstr("no last run"));
}

TEST_F(Profile, ASlipOfTheFingersKeepsTheLastRun) {
  EXPECT_EQ(run("$WG steps 2; warpglass shwo"), 2);
  EXPECT_THAT(err, HasSubstr("Did you mean show?"));
  EXPECT_EQ(run("warpglass run.wgr"), 2);
  EXPECT_THAT(err, HasSubstr("warpglass show run.wgr"));
  const Json launches = report()["launches"];
  ASSERT_EQ(launches.size(), 2);
  EXPECT_EQ(launches[1]["id"], 2);
  EXPECT_EQ(launches[1]["lines"], launches[0]["lines"]);
}

TEST_F(Profile, AReportHoldsNoEnvironmentAndSourceOnlyIfAllowed) {
  ASSERT_EQ(run("TOKEN=hush-hush $WG -o with steps 1 && $WG --no-source -o without steps 1"), 0);
  EXPECT_EQ(run("grep -q hush-hush with.wgr"), 1);
  EXPECT_EQ(run("grep -q kill-parent with.wgr"), 0);
  EXPECT_EQ(run("grep -q kill-parent without.wgr"), 1);
}

TEST_F(Profile, TheLogHasEveryProcessAndEveryFailedCall) {
  run("$WG --log log sh -c 'steps 1; /bin/true; steps greedy'; cat log");
  EXPECT_THAT(out, AllOf(HasSubstr(": steps 1"), HasSubstr("/bin/true"), HasSubstr("cudaMalloc returned error 2")));
}

TEST_F(Profile, AnInstallationRunsFromAnyFolder) {
  ASSERT_EQ(run("'" CMAKE_PROGRAM "' --install '" WARPGLASS_BUILD_DIR "' --prefix first && mv first 'moved: here'"), 0)
      << err;
  ASSERT_EQ(run("ln -s 'moved: here/bin/warpglass' link && ./link --backend sim steps 3"), 0) << err;
  EXPECT_EQ(report()["launches"].size(), 3);
  EXPECT_FALSE(left_temporary_files());
}

}  // namespace
}  // namespace wg::cli_test
