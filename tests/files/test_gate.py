"""`check` and `diff` say nothing that is untrue, and nothing by chance."""

import json
import shutil
import sqlite3

import samples
from shell import BUILD, SECTORS, TIME, Shell, ids_of

GATE = BUILD / "tests/files/gate"


class Gate(Shell):
    def scenario(self, name, *words):
        self.warpglass("--gpu", "t4", "-o", name, GATE, *words, status=None)
        return self.folder / f"{name}.wgr"

    def trace(self, name, *launches):
        """Each launch is a kernel's name, its grid and its microseconds."""
        kernels = [samples.pytorch_kernel(kernel, 100, time, grid=grid) for kernel, grid, time in launches]
        return self.file(samples.pytorch_trace(kernels), name)

    def json_of(self, *words, status=0):
        return json.loads(self.warpglass(*words, "--format", "json", status=status))

    def verdicts(self, *words, status=0):
        return [(pair["kernel"], pair["time"]["verdict"])
                for pair in self.json_of("diff", *words, status=status)["kernels"]]

    def scale(self, report, kernel, factor, metrics="l1tex%"):
        """Stands in for a run in which the kernel's blocks met in another order."""
        with sqlite3.connect(report) as database:
            launches = "SELECT launch.id FROM launch JOIN kernel ON kernel.id = kernel WHERE name = ?"
            database.execute(f"UPDATE launch SET duration_ns = duration_ns * ? WHERE id IN ({launches})",
                             (factor, kernel))
            database.execute(f"UPDATE launch_metric SET value = value * ? WHERE launch IN ({launches}) "
                             "AND metric IN (SELECT id FROM metric WHERE name LIKE ?)", (factor, kernel, metrics))
        database.close()


class Bugs(Gate):
    def test_each_fails_whatever_the_rules_unless_it_is_allowed(self):
        for cause in ("out-of-bounds", "kernel-fault", "launch-rejected", "program-died"):
            with self.subTest(cause):
                report = self.scenario(cause, cause)
                rule = ["-k", "increment", "--max", "launch__block_size=128"]
                self.assertIn(f"has a bug ({cause})", self.warpglass("check", report, *rule, status=1))
                self.warpglass("check", report, status=1)
                self.warpglass("check", report, *rule, "--allow", "out-of-memory", status=1)
                self.assertIn("is allowed", self.warpglass("check", report, *rule, "--allow", f"out-of-memory,{cause}"))
                self.warpglass("check", report, *rule, "--rules", self.file(f'allow = ["{cause}"]'))
                self.assertEqual([(one["id"], one["bug"]) for one in self.show(report)["causes"]], [(cause, True)])

    def test_a_launch_that_fails_for_any_reason_is_one(self):
        shown = self.warpglass("check", self.scenario("a", "destroyed-stream"), "--max", "time=1s", status=1)
        self.assertRegex(shown, r"launch-rejected(.|\n)*cudaErrorInvalidResourceHandle")

    def test_an_unknown_cause_is_refused_with_the_known_ones(self):
        report = self.trace("a", ("k", 1, 10))
        known = "out-of-bounds, data-race and uninitialised-read"
        self.refuses(["check", report, "--max", "time=1s", "--allow", "out-of-bound"], known)
        self.refuses(["check", report, "--max", "time=1s", "--rules", self.file('allow = "records-lost"')],
                     "launch-rejected")

    def test_a_change_that_fixes_the_baselines_bug_passes(self):
        self.warpglass("check", self.scenario("new", "parts"), "--baseline", self.scenario("old", "out-of-bounds"))

    def test_nothing_to_fix_is_not_said_beside_one(self):
        self.assertIn("Nothing to fix", self.warpglass("show", self.scenario("good", "parts"), "-k", "increment"))
        report = self.scenario("bad", "out-of-bounds")
        for words in ([], ["--all"], ["-k", "increment"], ["-k", "past_the_end"]):
            self.assertNotIn("Nothing to fix", self.warpglass("show", report, *words))
        [run] = json.loads(self.warpglass("show", report, "--format", "sarif"))["runs"]
        self.assertEqual(run["invocations"][0]["toolExecutionNotifications"][0]["level"], "error")


class Order(Gate):
    def test_locks_spin_waits_and_queues_are_marked_and_plain_atomics_are_not(self):
        for scenario, is_marked in (("lock", True), ("spin", True), ("fence", True), ("queue", True),
                                    ("one-address", False), ("own-address", False)):
            with self.subTest(scenario):
                report = self.scenario(scenario, scenario)
                self.assertEqual([launch.get("order_dependent", False) for launch in self.show(report)["launches"]],
                                 [False, is_marked])
                for words in ([], ["-k", "regex:."]):
                    self.assertEqual("order-dependent:" in self.warpglass("show", report, *words), is_marked)

    def test_such_a_kernel_is_not_compared_and_the_others_are(self):
        before, after = self.scenario("a", "lock"), self.scenario("b", "lock")
        self.scale(after, "locked", 50)
        self.assertCountEqual(self.verdicts(before, after), [("increment", "same"), ("locked", "order-dependent")])
        self.assertIn("not compared", self.warpglass("diff", before, after))
        self.assertRegex(self.warpglass("check", after, "--baseline", before, "--tolerance", "0"),
                         rf"skip locked: it is order-dependent[^:]*:[^:]*: {TIME}")
        [skipped] = [one for one in self.json_of("check", after, "--baseline", before)["checks"] if "compared" in one]
        self.assertIn(SECTORS, skipped["message"])
        self.scale(after, "increment", 2)
        self.warpglass("diff", before, after, status=1)
        self.warpglass("check", after, "--baseline", before, status=1)

    def test_a_trace_marks_it_too(self):
        for name in ("a", "b"):
            self.warpglass("trace", "--gpu", "t4", "-o", name, GATE, "lock")
        self.assertIn("order-dependent: locked", self.err)
        self.assertIn(("locked", "order-dependent"), self.verdicts("a.wgr", "b.wgr"))

    def test_a_limit_fails_it_only_far_beyond_chance(self):
        report = self.scenario("a", "lock")
        sectors = self.show(report)["launches"][1]["metrics"][SECTORS]["value"]
        check = ["check", report, "-k", "locked", "--max"]
        self.assertIn("Not compared", self.warpglass(*check, f"{SECTORS}={sectors // 2}"))
        self.warpglass(*check, f"{SECTORS}={sectors // 20}", status=1)
        self.warpglass(*check, "launch__block_size=31", status=1)

    def test_a_new_lock_counts(self):
        before, after = self.scenario("a", "parts"), self.scenario("b", "lock")
        self.warpglass("check", after, "--baseline", before, status=1)
        self.warpglass("diff", before, after, status=1)

    def test_a_kernel_that_may_read_a_queue_gets_some_room(self):
        before, after = self.scenario("a", "enqueue"), self.scenario("b", "enqueue")
        for factor, status in ((1.1, 0), (1.2, 1)):
            self.scale(after, "dequeue", factor)
            self.assertIn("within 15 %", self.warpglass("check", after, "--baseline", before, status=status))

    def test_diff_respects_the_range_of_an_estimate_and_check_does_not(self):
        before, after = self.scenario("a", "spills"), self.scenario("b", "spills")
        self.scale(after, "increment", 1.1)
        self.assertIn("too close to call (~1.10x slower)", self.warpglass("diff", before, after))
        self.warpglass("check", after, "--baseline", before, status=1)

    def test_a_kernel_that_only_takes_slots_is_still_held(self):
        for scenario, kernel in (("enqueue", "enqueue"), ("queue", "from_queue")):
            before, after = self.scenario(scenario + "-a", scenario), self.scenario(scenario + "-b", scenario)
            self.assertIn("within 15 %", self.warpglass("check", after, "--baseline", before))
            self.scale(after, kernel, 3)
            self.warpglass("check", after, "--baseline", before, status=1)
            self.warpglass("diff", before, after, status=1)

    def test_more_work_after_a_queue_gets_none(self):
        before, after = self.scenario("a", "enqueue"), self.scenario("b", "enqueue")
        self.scale(after, "dequeue", 1.1, "%")
        self.warpglass("check", after, "--baseline", before, status=1)


class SameRun(Gate):
    def test_is_refused_under_any_name(self):
        report = self.scenario("a", "parts")
        shutil.copy(report, self.folder / "copy")
        (self.folder / "link").symlink_to(report)
        self.refuses(["check", "--baseline", report], "the last run is the same run as")
        self.refuses(["check", "--rules", self.file('baseline = "a.wgr"')], "same run")
        self.refuses(["diff", report], "same run")
        for name in ("a.wgr", "copy", "link"):
            self.refuses(["check", name, "--baseline", report], "hold the same run")
            self.warpglass("diff", report, name)
            self.assertIn("hold the same run", self.err)
        self.refuses(["show", "--format", "html", "--baseline", report], "same run")
        self.warpglass("diff", report, self.scenario("b", "parts"))

    def test_other_profilers_files_are_told_apart_by_their_launches(self):
        trace = self.trace("a", ("k", 1, 10), ("k", 1, 20))
        self.refuses(["check", trace, "--baseline", self.file(trace.read_bytes(), "copy")], "same run")
        self.warpglass("diff", trace, self.trace("b", ("k", 1, 20), ("k", 1, 10)))


class Forbidding(Gate):
    def test_conflicts_that_limit_nothing_fail_in_any_launch(self):
        report = self.scenario("a", "strides", 1)
        self.assertIn("free of", self.warpglass("check", report, "--forbid", "bank-conflicts"))
        report = self.scenario("b", "strides", 3)
        self.assertNotIn("bank-conflicts", ids_of(self.show(report)["advice"]))
        self.assertIn("2-way bank conflict", self.warpglass("check", report, "--forbid", "bank-conflicts", status=1))

    def test_atomics_are_contended_only_on_a_shared_address(self):
        self.warpglass("check", self.scenario("a", "own-address"), "--forbid", "contended-atomics")
        self.warpglass("check", self.scenario("b", "one-address"), "--forbid", "contended-atomics", status=1)

    def test_spills_are_found_though_ptx_shows_none(self):
        report = self.scenario("a", "spills")
        self.assertIn("spills", self.warpglass("check", report, "--forbid", "local-memory", status=1))
        self.warpglass("check", report, "-k", "increment", "--forbid", "local-memory")

    def test_what_the_report_cannot_tell_is_not_called_absent(self):
        trace = self.trace("a", ("k", 1, 10))
        for advice in ("uncoalesced-global", "misaligned-global", "bank-conflicts", "local-memory", "divergence",
                       "contended-atomics", "double-precision", "idle-tensor-cores", "main-stall", "host-memory",
                       "contended-stores"):
            self.assertIn("too few counters", self.warpglass("check", trace, "--forbid", advice, status=1))

    def test_a_shape_needs_no_counters(self):
        self.warpglass("trace", "--gpu", "t4", "-o", "a", GATE, "parts", 16)
        self.assertIn("SMs idle", self.warpglass("check", "--forbid", "too-few-blocks", status=1))
        self.warpglass("check", "--forbid", "block-size")

    def test_advice_on_the_whole_program(self):
        self.warpglass("check", self.scenario("a", "parts", 1), "--forbid", "tiny-launches")
        self.assertIn("under 10", self.warpglass("check", self.scenario("b", "parts", 64), "--forbid", "tiny-launches",
                                                 status=1))
        self.warpglass("--gpu", "t4", "-c", 1, GATE, "parts", 64)
        self.assertIn("to rule out", self.warpglass("check", "--forbid", "tiny-launches", status=1))


class OtherLaunches(Gate):
    def assert_slower_in_all(self, before, after):
        self.assertEqual(self.verdicts(before, after, status=1), [("k", "slower")])
        self.assertRegex(self.warpglass("diff", before, after, status=1), r"k .* slower in all")
        self.warpglass("check", after, "--baseline", before, status=1)
        self.assertEqual(self.verdicts(after, before), [("k", "faster")])
        self.warpglass("check", before, "--baseline", after)

    def test_one_launch_becomes_many_short_ones(self):
        whole = self.trace("a", ("k", 64, 110))
        self.assert_slower_in_all(whole, self.trace("b", *[("k", 4, 10)] * 16))
        self.assert_slower_in_all(whole, self.trace("c", *[("k", 64, 10)] * 16))
        self.assert_slower_in_all(whole, self.trace("d", ("k", 64, 10), ("k", 2, 70), ("k", 3, 70)))

    def test_many_become_one_long_one(self):
        self.assert_slower_in_all(self.trace("a", *[("k", 4, 10)] * 16), self.trace("b", ("k", 64, 200)))

    def test_all_grids_change(self):
        self.assert_slower_in_all(self.trace("a", ("k", 1, 10), ("k", 2, 20)),
                                  self.trace("b", ("k", 3, 9), ("k", 4, 90)))

    def test_fusion(self):
        apart = self.trace("a", ("first", 4, 50), ("second", 4, 50))
        pairs = ["--pair", "first=fused", "--pair", "second=fused"]
        for time, verdict, status in ((70, "faster", 0), (130, "slower", 1)):
            fused = self.trace("b", ("fused", 4, time))
            self.assertEqual(self.json_of("diff", apart, fused, status=status)["total_time"]["verdict"], verdict)
            self.assertEqual(self.verdicts(apart, fused, *pairs, status=status), [("fused", verdict)])

    def test_a_lower_median_is_no_gain_if_the_total_grew(self):
        before = self.trace("a", *[("k", 4, 100.5)] * 5)
        self.assertEqual(self.verdicts(before, self.trace("b", *[("k", 4, 50.5)] * 4, ("k", 4, 900))),
                         [("k", "too close to call")])

    def test_simulated_counts_are_compared_in_all_too(self):
        found = self.json_of("diff", self.scenario("a", "parts", 1), self.scenario("b", "parts", 16), status=1)
        [pair] = found["kernels"]
        self.assertEqual((pair["time"]["verdict"], pair["time"]["total"], pair["b"]["launches"]), ("slower", True, 16))
        self.assertNotIn(SECTORS, pair["metrics"])


class Limits(Gate):
    def test_every_range_name_is_listed(self):
        ranges = [dict(ph="X", cat="user_annotation", name=f"range{index}", pid=5, tid=6, ts=index, dur=1)
                  for index in range(10_050)]
        trace = json.loads(self.trace("a", ("k", 1, 10)).read_text())
        trace["traceEvents"] += ranges
        file = self.file(json.dumps(trace))
        self.assertLessEqual({one["name"] for one in ranges}, {one["name"] for one in self.show(file)["nvtx_ranges"]})
        self.assertEqual(self.warpglass("show", file, "--all").count("  range"), len(ranges))

    def test_advice_says_when_it_covers_only_some_shapes(self):
        report = self.scenario("a", "shapes", 30)
        text = self.warpglass("show", report)
        self.assertIn("16 longest shapes", text)
        self.assertNotIn("Nothing to fix", text)
        self.assertNotIn("16 longest shapes", self.warpglass("show", report, "--all"))
