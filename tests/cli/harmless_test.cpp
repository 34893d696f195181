// The program does under warpglass what it would do without it.
#include "shell.h"

namespace wg::cli_test {
namespace {

class Harmless : public Shell {
 protected:
  // A hang ends as a failure. `await TEXT` waits for it in the output, and `$JOB` starts a process group of its own.
  int run_job(std::string_view commands) {
    platform::write_file(path("job"), format("await() {{ until grep -q \"$1\" out; do sleep 0.01; done; }}\n"
                                             "JOB='setsid env --default-signal=INT'\n{}\n",
                                             commands));
    return run("timeout -s KILL 100 sh job");
  }

  size_t launches_in_report() { return report()["launches"].size(); }
};

// CUDA's static runtime frees small blocks at the exit. The setting keeps it from waiting for an interrupted malloc.
TEST_F(Harmless, AHandlerMayExitAtAnyMoment) {
  for (int round = 0; round < 10; ++round) {
    ASSERT_EQ(run_job("GLIBC_TUNABLES=glibc.malloc.tcache_count=60000 $WG endings exit alarm loop"), 7) << err;
    EXPECT_GE(launches_in_report(), 1);
  }
}

class HandlerExits : public Harmless, public ::testing::WithParamInterface<const char*> {};

TEST_P(HandlerExits, WithItsOwnStatusAndTheFinishedLaunches) {
  EXPECT_EQ(run_job(format("$JOB $WG endings {} & await ready; kill -INT -$!; wait $!", GetParam())), 7) << err;
  EXPECT_GE(launches_in_report(), 1);
}

INSTANTIATE_TEST_SUITE_P(Ways, HandlerExits,
                         ::testing::Values("exit endless ready sync", "exit long ready sync",
                                           "_exit endless ready sync", "reset-and-exit long ready sync",
                                           "exit cuda-at-exit endless ready sync",
                                           "quick_exit cuda-at-exit endless ready sync", "exit long ready"));

TEST_F(Harmless, TheHandlerOfAFaultInsideACallMayExit) {
  EXPECT_EQ(run_job("$WG endings exit cuda-at-exit bad-pointer"), 7) << err;
  EXPECT_EQ(launches_in_report(), 2);
}

TEST_F(Harmless, SignalsThatWaitForACallArriveAsTheyWereSent) { EXPECT_EQ(run_job("$WG endings queued-signals"), 0); }

TEST_F(Harmless, AOneShotHandlerIsNotUsedUpByTheWait) { EXPECT_EQ(run_job("$WG endings one-shot-signals"), 0); }

TEST_F(Harmless, AThreadThatExitsGivesItsStatus) {
  EXPECT_EQ(run_job("$WG endings endless thread-exits sync"), 7) << err;
}

TEST_F(Harmless, AFiniteKernelIsFinishedAtExit) {
  EXPECT_EQ(run_job("$WG endings finite"), 0);
  EXPECT_EQ(launches_in_report(), 2);
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(Harmless, AnEndlessKernelIsCutShortAtExit) {
  EXPECT_EQ(run_job("$WG endings endless"), 0);
  EXPECT_THAT(err, HasSubstr("spin"));
  EXPECT_THAT(causes(), ElementsAre("records-lost"));
}

TEST_F(Harmless, AResetEndsAnEndlessKernel) { EXPECT_EQ(run_job("$WG endings endless reset"), 0); }

TEST_F(Harmless, ASignalArrivesOnce) {
  for (const char* target : {"-$!", "$!"}) {
    EXPECT_EQ(run_job(format(
                  "$JOB $WG endings count & await ready; kill -TERM {}; await signal; kill -USR1 $!; wait $!", target)),
              1)
        << target;
  }
}

TEST_F(Harmless, AGroupsSignalReachesAProgramThatHasLeftTheGroup) {
  EXPECT_EQ(run_job("$JOB $WG setsid endings exit ready pause & await ready; kill -TERM -$!; wait $!"), 7);
}

TEST_F(Harmless, AnInterruptForWarpglassAloneGetsPastAShell) {
  EXPECT_EQ(run_job("$JOB $WG sh -c 'endings ready pause; true' & await ready; kill -INT $!; wait $!"), 130);
}

TEST_F(Harmless, KillingWarpglassLeavesNothingRunning) {
  for (const char* kill : {"-KILL $!", "-TERM $!", "-KILL -$!"}) {
    EXPECT_EQ(run_job(format("$JOB $WG sh -c 'setsid endings ready pause; true' & await ready; kill {}\n"
                             "while grep -qs . /proc/$(cut -d' ' -f2 out)/cmdline; do sleep 0.01; done; wait",
                             kill)),
              0)
        << kill;
  }
}

TEST_F(Harmless, AWrapperMaySetTheSanitizersOptions) {
  EXPECT_EQ(run_job("$WG env ASAN_OPTIONS=detect_leaks=0 sanitized_steps 2"), 0) << err;
  EXPECT_EQ(launches_in_report(), 2);
}

TEST_F(Harmless, ADaemonMayFirstCallCudaAfterTheRun) {
  EXPECT_EQ(run_job("$WG --gpu t4 --gpu-count 2 endings daemon; touch go; await daemon"), 0);
  EXPECT_EQ(out, "daemon 0 1\n");
  EXPECT_THAT(err, Not(HasSubstr("cannot simulate")));
  EXPECT_THAT(causes(), ElementsAre("records-lost"));
}

TEST_F(Harmless, NestedRunsBothHaveTheLaunches) {
  EXPECT_EQ(run_job("$WG -o outer $WG -o inner steps 3"), 0) << err;
  for (const char* name : {"outer.wgr", "inner.wgr"}) {
    const Json run = report(name);
    EXPECT_EQ(run["launches"].size(), 3) << name;
    EXPECT_THAT(run["causes"], IsEmpty()) << name;
  }
}

TEST_F(Harmless, AnOuterRunSaysWhyItLacksAnInnerOnesLaunches) {
  run_job("$WG $WG -c 1 steps 3");
  EXPECT_EQ(out, "...");
  EXPECT_THAT(causes(), ElementsAre("escaped"));
}

TEST_F(Harmless, PathsMayHaveSpacesAndColons) {
  EXPECT_EQ(run_job(format("mkdir -p 'a b:c/bin' 't m:p'; cp '{0}/bin/warpglass' 'a b:c/bin'; ln -s '{0}/lib' 'a b:c'\n"
                           "TMPDIR=\"$PWD/t m:p\" $WG 'a b:c/bin/warpglass' --backend sim steps 2",
                           WARPGLASS_BUILD_DIR)),
            0)
      << err;
  EXPECT_EQ(launches_in_report(), 2);
  EXPECT_THAT(causes(), IsEmpty());
}

}  // namespace
}  // namespace wg::cli_test
