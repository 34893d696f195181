"""The ncu and nvprof command lines."""

import csv

import samples
from shell import GATHER_LINE, JOB, SECTORS, TIME, WARPGLASS, Shell, table_in


class Ncu(Shell):
    def ncu(self, *words, **options):
        return self.warpglass("ncu", "--gpu", "t4", *words, **options)

    def kernels(self, *words):
        return [row["Kernel Name"] for row in
                table_in(self.ncu("--csv", "--metrics", TIME, "--print-kernel-base", "function", *words, JOB))]

    def test_simulated_numbers_say_so_and_stay_so(self):
        text = self.ncu("--csv", "--metrics", f"{SECTORS},,{TIME},no__such.sum", "-k", "gather", "-c", 1, JOB)
        self.assertRegex(self.err, r"simulated Tesla T4(.|\n)*no value for no__such.sum")
        rows = table_in(text)
        self.assertEqual(list(rows[0]), samples.CSV_HEADER)
        self.assertEqual([(row["Metric Name"], row["Metric Unit"]) for row in rows],
                         [(TIME, "ns"), (SECTORS, "sector"), ("no__such.sum", "")])
        self.assertEqual({row["Host Name"] for row in rows}, {"127.0.0.1 (simulated)"})
        self.assertEqual([row["Metric Value"] for row in rows[1:]], ["8,192", "n/a"])
        metrics = self.show(text)["launches"][0]["metrics"]
        self.assertEqual((metrics[TIME]["origin"], metrics[SECTORS]["origin"]), ("estimated", "estimated"))

    def test_measured_numbers_have_exactly_the_columns_of_ncu(self):
        text = self.warpglass("ncu", "-i", self.file(samples.as_ncu_writes(samples.DETAILS)), "--csv", "-c", 1)
        self.assertTrue(text.startswith(samples.as_ncu_writes([samples.CSV_HEADER])))
        self.assertEqual(self.err, "")
        found = {(row["Section Name"], row["Metric Name"]): row["Metric Value"] for row in table_in(text)}
        self.assertEqual(found["GPU Speed Of Light Throughput", "Duration"], "1.23")
        self.assertEqual(found["Command line profiler metrics", SECTORS], "65,536")
        self.assertIn('"65536"', self.warpglass("ncu", "-i", "input", "--csv", LC_ALL="C"))

    def test_filters(self):
        for words, expected in (
            (["-s", 1, "-c", 1], ["gather"]),
            (["--kernel-id", "::gather:2"], ["gather"]),
            (["--kernel-id", ":::1"], ["fill", "gather"]),
            (["--kernel-id", ":7:regex:^g:", "-s", 1], ["gather"]),
            (["--kernel-name-base", "mangled", "-k", "_Z4fillPf"], ["fill"]),
            (["--kernel-name-base=demangled", "-k", "regex:float const"], ["gather"] * 2),
            (["--launch-skip-before-match", 2, "-k", "gather"], ["gather"]),
            (["--nvtx", "--nvtx-include", "outer/inner/"], ["gather"] * 2),
            (["--nvtx-include", "outer]"], ["fill"]),
            (["--nvtx-include", "[outer]"], ["fill"]),
            (["--nvtx-include", "regex:o.*/", "--nvtx-exclude", "inner/"], ["fill"]),
            (["--devices", 1], []),
            (["--filter-mode", "per-launch-config", "-c", 1], ["fill", "gather"]),
            (["--filter-mode", "per-gpu", "-c", 1], ["fill"]),
            (["--target-processes-filter", "exclude:sh,regex:^j"], ["fill", "gather", "gather"]),
            (["--nvtx", "--print-nvtx-rename", "kernel"], ["outer", "inner", "inner"]),
            (["--target-process", "application-only"], ["fill", "gather", "gather"]),
        ):
            self.assertEqual(self.kernels(*words), expected, words)

    def test_a_filter_that_leaves_nothing_is_named(self):
        for words, saying in ((["--target-processes", "application-only", "sh", "-c", f"{JOB}; true"],
                               "--target-processes"),
                              (["--nvtx-include", "other@outer/", JOB], "--nvtx-include"),
                              (["--target-processes-filter", "python", JOB], "--target-processes-filter python"),
                              (["-k", "gater", JOB], "-k gather"),
                              (["--profile-from-start", "no", JOB], "never-started")):
            self.assertIn("No kernels were profiled", self.ncu(*words, status=3))
            self.assertIn(saying, self.err)

    def test_sections_pages_and_summaries(self):
        self.assertNotIn("Section:", self.ncu("--set", "full", "-o", "saved%i", JOB, 32))
        text = self.warpglass("ncu", "-i", "saved1.ncu-rep")
        self.assertRegex(text, r"gather\(.*\) \(256, 1, 1\)x\(256, 1, 1\), Context 1, Stream 7, Device 0, CC 7.5")
        self.assertRegex(text, r"Duration +us +[\d.]+\n(.|\n)*Achieved Occupancy +% +[\d.]+\n(.|\n)*OPT ")
        units, *rows = table_in(self.warpglass("ncu", "-i", "saved1.ncu-rep", "--csv", "--page", "raw"))
        self.assertEqual((units[TIME], [row[SECTORS] for row in rows]), ("us", ["0", "65536", "65536"]))
        self.assertEqual(rows[0]["device__attribute_display_name"], "Tesla T4")
        [row] = table_in(self.warpglass("ncu", "-i", self.file(samples.ncu_report()), "--csv", "--metrics", TIME,
                                        "--print-summary", "per-kernel", "--print-units", "auto"))
        self.assertEqual([row[name] for name in ("Invocations", "Metric Unit", "Minimum", "Maximum", "Average")],
                         ["2", "us", "2.00", "3.00", "2.50"])

    def test_details_source_and_session(self):
        self.ncu("--set", "full", "-k", "gather", "-c", 1, "-o", "saved", JOB, 32)

        def page(*words):
            return list(csv.reader(self.warpglass("ncu", "-i", "saved.ncu-rep", "--csv", *words).splitlines()))
        header, body = ({tuple(row[-4:-2]) for row in page("--print-details", part)} for part in ("header", "body"))
        self.assertLessEqual({"SM Busy", "Issue Slots Busy"}, {label for _, label in header})
        self.assertIn(("Compute Throughput Breakdown", "SM: Issue Active"), body)
        self.assertEqual(len(page("--details-all")), len(page()) + len(page("--print-details", "body")) - 1)
        title, headings, *rows = page("--page", "source")
        sectors = headings.index("L2 Theoretical Sectors Global")
        self.assertEqual((title[0], [row[sectors] for row in rows if "ld.global" in row[1]]),
                         ("Kernel Name", ["65536"]))
        _, _, headings, *rows = page("--page", "source", "--print-source", "cuda")
        self.assertIn([str(GATHER_LINE), "to[index] = from[index * stride];"],
                      [[row[0], row[1].strip()] for row in rows])
        self.assertIn(["display_name", "Tesla T4"], page("--page", "session"))

    def test_kill_ends_the_program_after_its_last_launch(self):
        text = self.ncu("--kill", "yes", "-c", 2, "--csv", "--metrics", TIME, "sh", "-c", f"{JOB}; sleep 100; echo on")
        self.assertEqual(([row["ID"] for row in table_in(text)], self.err.count("\n")), (["0", "1"], 1))

    def test_metrics_that_follow_from_others(self):
        names = ["l1tex__t_bytes_pipe_lsu_mem_global_op_ld.sum", f"{SECTORS}.per_second",
                 "lts__throughput.avg.pct_of_peak_sustained_elapsed"]
        rows = table_in(self.warpglass("ncu", "-i", self.file(samples.ncu_report([2000.0])), "--csv", "--metrics",
                                       ",".join(names), "--print-units", "base"))
        # The last has only a rough formula, which a measured report is never given.
        self.assertEqual([row["Metric Value"] for row in rows], ["102,400", "1,600,000,000.00", "n/a"])

    def test_no_option_is_dropped_in_silence(self):
        self.ncu("--clock-control", "base", "--section", "PmSampling", JOB)
        self.assertRegex(self.err, "--section PmSampling is not supported(.|\n)*--clock-control base is not supported")
        for words in (["--range-filter", "1"], ["--page", "summary"], ["--section", "Ocupancy"], ["--set", "all"],
                      ["--replay-mode", "range"]):
            self.refuses(["ncu", *words, JOB], words[0])

    def test_a_link_a_log_file_and_the_configuration_file(self):
        (self.folder / "ncu").symlink_to(WARPGLASS)
        self.file(f"; A comment\n[Launch-and-attach]\n-c = 1\n--csv\n--metrics = {TIME}, {SECTORS}\n[Import]\n-s = 9\n",
                  "config.ncu-cfg")
        self.assertEqual(self.command("./ncu", "--gpu", "t4", "-c", 2, "--log-file", "log.csv", JOB), "")
        self.assertEqual([row["ID"] for row in table_in((self.folder / "log.csv").read_text())], ["0", "0", "1", "1"])
        self.assertIn("Section: Occupancy", self.ncu("--config-file", "off", JOB))

    def test_lists(self):
        for option, entry in (("--list-sets", "detailed"), ("--list-sections", "SpeedOfLight"),
                              ("--query-metrics", "dram__bytes ")):
            self.assertIn(entry, self.warpglass("ncu", option))


class Nvprof(Shell):
    def nvprof(self, *words):
        self.assertEqual(self.warpglass("nvprof", *words), "")
        return self.err

    def test_summary(self):
        file = self.file(samples.database(samples.nvprof_tables()))
        self.assertEqual(self.nvprof("-i", file), """\
======== Profiling result:
            Type  Time(%)      Time     Calls       Avg       Min       Max  Name
 GPU activities:   81.08%  3.0000us         1  3.0000us  3.0000us  3.0000us  fill(float*)
                   13.51%     500ns         1     500ns     500ns     500ns  gather(float const*, float*, int)
                    5.41%     200ns         1     200ns     200ns     200ns  [CUDA memcpy HtoD]
      API calls:  100.00%     300ns         1     300ns     300ns     300ns  cudaMalloc
""")
        self.assertEqual(self.nvprof("-i", file, "--csv", "-u", "ns", "--print-api-summary").splitlines()[1:], [
            '"Type","Time(%)","Time","Calls","Avg","Min","Max","Name"', ",%,ns,,ns,ns,ns,",
            '"API calls",100.000000,300.000000,1,300.000000,300.000000,300.000000,"cudaMalloc"'])

    def test_traces(self):
        file = self.file(samples.database(samples.nvprof_tables()))
        _, copy, gather = table_in(self.nvprof("-i", file, "--csv", "-u", "ns", "--print-gpu-trace", "--kernels",
                                               "gat"))
        self.assertEqual((copy["Start"], copy["SrcMemType"], copy["Name"]),
                         ("400.000000", "Pageable", "[CUDA memcpy HtoD]"))
        self.assertEqual((gather["Duration"], gather["Grid X"], gather["Device"]),
                         ("500.000000", "8", "Tesla V100 (0)"))
        self.assertRegex(self.nvprof("-i", file, "--print-api-trace"), r"0ns +300ns  cudaMalloc\n$")

    def test_a_simulated_run_is_saved_and_says_what_it_is(self):
        self.assertIn("Generated result file",
                      self.nvprof("--gpu", "t4", "-o", "saved", "--profile-child-processes", JOB))
        self.assertIn("simulated", self.nvprof("-i", "saved", "--csv", "--log-file", "log"))
        units, *rows = table_in((self.folder / "log").read_text())
        self.assertEqual((units["Type"], list(units)[-1]), ("simulated", "Name"))
        self.assertIn(("GPU activities", "2"), [(row["Type"], row["Calls"]) for row in rows])

    def test_old_metric_names(self):
        text = self.nvprof("--gpu", "t4", "--csv", "--kernels", "::gather:1", "--events", "warps_launched", "--metrics",
                           "gld_efficiency,gld_transactions_per_request,flop_count_sp,achieved_occupancy,nonsense",
                           JOB, 8)
        self.assertRegex(text, "nonsense: not supported(.|\n)*--events warps_launched is not supported")
        # 256 blocks fill 40 SMs of 4 blocks each in 1.6 waves.
        self.assertEqual({row["Metric Name"]: (row["Invocations"], row["Avg"]) for row in table_in(text)},
                         {"gld_efficiency": ("1", "12.500000%"), "gld_transactions_per_request": ("1", "32.000000"),
                          "flop_count_sp": ("1", "0"), "achieved_occupancy": ("1", "0.800000")})
        [row] = table_in(self.nvprof("--gpu", "t4", "--csv", "--kernels", "fill", "-m", "flop_count_sp", JOB))
        self.assertEqual(row["Avg"], str(2 << 16))
