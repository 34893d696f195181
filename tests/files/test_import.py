import gzip
import json
import random
import sqlite3

import samples
from shell import GATHER_LINE, SECTORS, SOURCE, TIME, Shell, ids_of, values_of


def totals_of(activities):
    return {item["name"]: (item["count"], item["total_ns"]) for item in activities}


class NsightCompute(Shell):
    def test_has_launches_metrics_and_the_device(self):
        report = self.show(samples.ncu_report())
        self.assertEqual((report["backend"], report["complete"], report["causes"]), ("import", True, []))
        self.assertEqual([(gpu["name"], gpu["compute_capability"]) for gpu in report["devices"]], [("Test GPU", "8.6")])
        first, second = report["launches"]
        self.assertEqual((first["kernel"], first["pid"], first["grid"]), ("gather", 77, [25, 1, 1]))
        self.assertEqual([values_of(launch)[TIME] for launch in (first, second)], [2000, 3000])
        self.assertEqual(second["metrics"][SECTORS], {"value": 3200, "unit": "sectors", "origin": "measured"})
        self.assertEqual(values_of(first)["sass__inst_executed_per_opcode[LDG]"], 100)
        self.assertNotIn("not_a_number", first["metrics"])

    def test_finds_the_line_and_quotes_the_source_that_the_file_holds(self):
        file = self.file(samples.ncu_report(load_offset=0x70))
        [advice] = self.show(file)["launches"][0]["advice"]
        self.assertEqual((advice["id"], advice["file"], advice["line"]),
                         ("uncoalesced-global", str(SOURCE), GATHER_LINE))
        self.assertIn("32 sectors where 4", advice["message"])
        self.assertIn("kept line", self.warpglass("show", file))

    def test_takes_listed_instructions_but_never_reads_the_files_that_they_name(self):
        secret = self.file("private words\n", "secret.cu")
        listed = samples.message((1, samples.ENTRY + 0x80), (2, "LDG.E R2, [R4]"),
                                 (5, samples.message((2, 1), (4, str(secret)))))
        file = self.file(samples.ncu_report(with_code=False, more_fields=[(12, listed)]))
        [advice] = self.show(file)["launches"][0]["advice"]
        self.assertEqual((advice["instruction"], advice["line"]), ("LDG.E R2, [R4]", 1))
        self.warpglass("merge", "-o", "kept", file)
        self.assertNotIn(b"private words", (self.folder / "kept.wgr").read_bytes())

    def test_says_that_ranges_are_left_out(self):
        report = self.show(samples.ncu_report() + samples.ncu_block(more=[(7, 2)]))
        self.assertEqual((ids_of(report["causes"]), report["complete"]), (["import-partial"], True))


class NsightComputeInPart(Shell):
    def launch_of(self, metrics, grid=25, is_defined_later=False):
        fields = [(13, samples.message((1, index), *(
            [(3, samples.message((1, samples.typed(key)), (2, samples.typed(count)))) for key, count in value.items()]
            if isinstance(value, dict) else [(2, samples.typed(value))])))
            for index, value in enumerate(metrics.values())]
        result = samples.message((5, samples.GATHER), (10, samples.message((1, grid), (2, 1), (3, 1))),
                                 (11, samples.message((1, 128), (2, 1), (3, 1))), *fields)
        blocks = [samples.ncu_block(strings=list(metrics)), samples.ncu_block(results=[result])]
        data = b"NVR\0" + samples.record(b"") + b"".join(reversed(blocks) if is_defined_later else blocks)
        [launch] = self.show(data)["launches"]
        return launch

    def test_the_oldest_grid_is_in_threads(self):
        for grid in (256, 256 * 128):
            self.assertEqual(self.launch_of({"launch__thread_count": 256 * 128}, grid)["grid"], [256, 1, 1])

    def test_a_name_may_be_defined_after_its_use(self):
        self.assertEqual(values_of(self.launch_of({TIME: 7.0}, is_defined_later=True))[TIME], 7)

    def test_counts_by_opcode_give_the_mix_and_exact_operations(self):
        launch = self.launch_of({"smsp__inst_executed.sum": 30.0,
                                 "sass__inst_executed_per_opcode": {"LDG": 10, "FFMA": 20},
                                 "sass__thread_inst_executed_true_per_opcode": {"FFMA": 640}})
        self.assertEqual([item["opcode"] for item in launch["instruction_mix"]], ["FFMA", "LDG"])
        self.assertEqual(values_of(launch)["derived__flop_fp32"], 1280)

    def test_rates_alone_give_a_roofline(self):
        rates = {f"smsp__sass_thread_inst_executed_op_{name}_pred_on.sum.per_cycle_elapsed": value
                 for name, value in (("fadd", 10.0), ("fmul", 0.0), ("ffma", 45.0))}
        values = values_of(self.launch_of({**rates, "smsp__cycles_elapsed.avg.per_second": 1e9,
                                           "dram__bytes.sum.per_second": 5e10}))
        self.assertEqual((values["derived__flop_per_second"], values["derived__flop_per_dram_byte"]), (1e11, 2))

    def test_the_compute_section_alone_names_a_saturated_pipe(self):
        self.launch_of({"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active": 96.0, TIME: 1e6,
                        "sm__inst_executed.avg.per_cycle_active": 1.0, "sm__inst_executed.avg.per_cycle_elapsed": 1.0})
        self.assertIn("FP64 arithmetic, 96 %", self.warpglass("show", "input"))


class Databases(Shell):
    def test_nvprof(self):
        report = self.show(samples.database(samples.nvprof_tables()))
        self.assertEqual([(launch["kernel"], launch["pid"], values_of(launch)[TIME]) for launch in report["launches"]],
                         [("fill", 77, 3000), ("gather", 77, 500)])
        [line] = report["launches"][1]["lines"]
        self.assertEqual((line["file"], line["line"], line["metrics"][SECTORS]), ("/src/app.cu", 12, 320))
        self.assertEqual(totals_of(report["api_calls"]), {"cudaMalloc": (1, 300)})
        self.assertEqual(totals_of(report["transfers"]), {"host_to_device": (1, 200)})
        self.assertEqual(totals_of(report["nvtx_ranges"]), {"step": (1, 8000)})

    def test_an_empty_file_says_what_it_holds_and_what_failed(self):
        tables = samples.nvprof_tables()
        del tables["CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL"]
        [cause] = self.show(samples.database(tables))["causes"]
        self.assertEqual(cause["id"], "import-empty")
        self.assertRegex(cause["message"], "1 API call.*cudaMalloc returned error 2")

    def test_nsight_systems(self):
        file = self.file(samples.database(samples.nsys_tables()))
        report = self.show(file)
        self.assertEqual([gpu["name"] for gpu in report["devices"]], ["Tesla T4"])
        self.assertEqual([(launch["kernel"], launch["pid"], launch["start"]) for launch in report["launches"]],
                         [("scan", 77, 2 * 10**18 + 1000), ("scan", 77, 2 * 10**18 + 2000)])
        self.assertEqual(totals_of(report["api_calls"]), {"cudaLaunchKernel": (1, 30)})
        self.assertEqual(totals_of(report["transfers"]), {"host_to_device": (1, 40)})
        self.assertEqual(totals_of(report["unified_memory"]), {"host_to_device": (1, 40)})
        self.warpglass("merge", "-o", "kept", file)
        self.assertNotIn(b"secret", (self.folder / "kept.wgr").read_bytes())

    def test_any_table_may_be_absent(self):
        for absent in list(samples.nsys_tables())[1:-1]:
            tables = {name: rows for name, rows in samples.nsys_tables().items() if name != absent}
            self.assertEqual(len(self.show(samples.database(tables))["launches"]), 2, absent)

    def test_a_database_with_a_write_ahead_log_is_left_as_it_is(self):
        file = self.file(samples.database(samples.nsys_tables()), "odd?name#%41.sqlite")
        connection = sqlite3.connect(file)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.close()
        before = file.read_bytes()
        self.assertEqual(len(self.show(file)["launches"]), 2)
        self.assertEqual((file.read_bytes(), list(self.folder.glob("odd*"))), (before, [file]))


class PyTorch(Shell):
    def test_plain_or_compressed(self):
        text = samples.pytorch_trace(rank=3)
        for content in (text, gzip.compress(text.encode()), "\ufeff" + json.dumps(json.loads(text), indent=2)):
            report = self.show(content)
            self.assertEqual([(launch["kernel"], launch["pid"],
                               values_of(launch)[TIME]) for launch in report["launches"]],
                             [("triton_fused", 77, 2000), ("add", 77, 4928)])
            self.assertEqual((report["rank"], report["devices"][0]["name"]), (3, "A100"))
            self.assertEqual(totals_of(report["transfers"]), {"host_to_device": (1, 2000)})

    def test_adds_the_base_time_wherever_it_stands(self):
        events = '"traceEvents": [{"ph": "X", "cat": "kernel", "name": "k", "ts": 231463505583.123, "dur": 10}]'
        base = '"baseTimeNanoseconds": 1711964646000000001'
        for text in (f"{{{base}, {events}}}", f"{{{events}, {base}}}"):
            [launch] = self.show(text)["launches"]
            self.assertEqual((launch["start"], values_of(launch)[TIME]), (1712196109505583124, 10000))

    def test_keeps_nanoseconds_that_a_double_would_lose(self):
        text = '[{"ph": "X", "cat": "Kernel", "name": "k", "ts": 1712195495505583.123, "dur": 1e1}]'
        [launch] = self.show(text)["launches"]
        self.assertEqual((launch["start"], values_of(launch)[TIME]), (1712195495505583123, 10000))


class Damage(Shell):
    def test_what_comes_before_a_cut_is_kept_and_the_report_is_incomplete(self):
        kernels = [samples.pytorch_kernel(f"k{number ** 7}", number, 1) for number in range(1, 200)]
        trace = samples.pytorch_trace(kernels).encode()
        for content in (samples.ncu_report([1000.0] * 20, with_code=False), samples.database(samples.nsys_tables(400)),
                        trace, gzip.compress(trace), samples.as_ncu_writes(samples.DETAILS).encode()):
            whole = len(self.show(content)["launches"])
            report = self.show(content[:len(content) // 2 + 3])
            self.assertEqual((report["complete"], ids_of(report["causes"])), (False, ["file-damaged"]))
            self.assertTrue(0 < len(report["launches"]) < whole)

    def test_changed_bytes_give_a_report_or_an_error(self):
        chance = random.Random(5)
        for name, make in samples.SAMPLES.items():
            whole = make()
            for _ in range(10):
                content = bytearray(whole)
                for _ in range(4):
                    content[chance.randrange(len(content))] = chance.randrange(256)
                out = self.warpglass("show", self.file(content), "--format", "json", status=None)
                self.assertTrue("launches" in json.loads(out) if self.status == 0 else
                                self.status == 2 and "cannot read" in self.err, (name, self.status, self.err))

    def test_limits(self):
        for content, saying in ((b"NVR\0" + b"\xff" * 8, "1 GiB"), ("x" * (5 << 20), "4 MiB")):
            self.refuses(["show", self.file(content)], saying)
        [cause] = self.show('{"traceEvents": ' + "[" * 100000)["causes"]
        self.assertIn("cut short", cause["message"])

    def test_what_is_refused_is_named(self):
        for content, saying in (
            ("", "empty"),
            ('<?xml version="1.0"?>\n<session version="2">', "Visual Profiler"),
            ("NVIDIA Tegra Profiler Report 2025", "cut short"),
            ("version https://git-lfs.github.com/spec/v1", "git lfs pull"),
            ('{"nodes": []}', "no traceEvents"),
            ("ID".encode("utf-16"), "UTF-16"),
            (samples.database({"other": [{"a": 1}]}), "not one of"),
        ):
            self.refuses(["show", self.file(content)], saying)


class Cache(Shell):
    def entries(self):
        return [(path.name, path.stat().st_ino) for path in self.folder.glob(".cache/warpglass/imports/*")]

    def test_converts_once_and_again_when_the_file_changes(self):
        file = self.file(samples.ncu_report([1000.0]))
        self.show(file)
        [entry] = self.entries()
        self.show(file)
        self.assertEqual(self.entries(), [entry])
        self.assertEqual(values_of(self.show(samples.ncu_report([2000.0]))["launches"][0])[TIME], 2000)
        self.assertEqual(len(self.entries()), 1)

    def test_does_without_a_cache_folder(self):
        self.environment["XDG_CACHE_HOME"] = str(self.file("", "not-a-folder"))
        self.assertEqual(len(self.show(samples.ncu_report())["launches"]), 2)
