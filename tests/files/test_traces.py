"""Nsight Systems' own reports, PyTorch's broken JSON, and what is true of any trace."""

import gzip
import json
import random

import samples
from samples import message, nsys_events, nsys_report, pytorch_kernel, pytorch_trace
from shell import Shell, ids_of


class NsysReports(Shell):
    def test_it_gives_what_its_export_gives(self):
        export = self.show(samples.database(samples.nsys_tables()))
        for is_new in (False, True):
            report = self.show(nsys_report(is_new=is_new))
            for part in ("launches", "api_calls", "transfers", "nvtx_ranges", "unified_memory", "causes"):
                self.assertEqual(report[part], export[part], part)
            self.assertEqual([gpu["name"] for gpu in report["devices"]], ["Tesla T4"])

    def test_only_the_rank_is_taken_from_the_environment(self):
        self.warpglass("merge", "-o", "kept", self.file(nsys_report(variables=[("RANK", "3"), ("WORLD_SIZE", "4")])))
        self.assertEqual(self.show(self.folder / "kept.wgr")["rank"], 3)
        self.warpglass("anonymise", "kept.wgr", "-o", "shared.wgr")
        kept, shared = ((self.folder / name).read_bytes() for name in ("kept.wgr", "shared.wgr"))
        self.assertEqual((b"secret" in kept, b"worker" in kept, b"worker" in shared), (False, True, False))

    def test_a_secret_of_the_recorded_environment_is_masked_in_the_command(self):
        report = nsys_report(variables=[("DB_PASSWORD", "made-up-word")], arguments=["-o", "made-up-word"])
        self.assertEqual(self.show(report)["command"], "./app -o '***'")

    def test_a_corrupt_block_costs_only_itself(self):
        events = nsys_events(3)
        report = self.show(nsys_report(events[:-2], [events[-2], b"\xff" * 20], events[-1:]))
        self.assertEqual((len(report["launches"]), ids_of(report["causes"])), (3, ["file-damaged"]))
        self.refuses(["show", self.file(nsys_report()[:-9])], "cut short")

    def test_what_is_not_understood_is_said(self):
        for event, cause in ((message((1, 120), (200, b"")), "import-partial"),
                             (message((1, 130), (107, message((107, b"")))), "import-partial"),
                             (message((1, 79), (200, b"")), "file-damaged")):
            self.assertEqual(ids_of(self.show(nsys_report(nsys_events() + [event]))["causes"]), [cause])

    def test_ranges_are_summed_by_operator(self):
        tables = samples.nsys_tables()
        tables["NVTX_EVENTS"] = [dict(tables["NVTX_EVENTS"][0], text=text) for text in (
            "aten::add, seq = 4, op_id = 9", "aten::add, op_id = 10, sizes = [[2, 3]]", "a, b")]
        self.assertEqual({item["name"]: item["count"] for item in self.show(samples.database(tables))["nvtx_ranges"]},
                         {"aten::add": 2, "a, b": 1})


class Compression(Shell):
    def test_any_format_may_be_compressed(self):
        self.warpglass("merge", "-o", "own", self.file(nsys_report()))
        for content in [make() for make in samples.SAMPLES.values()][:-1] + [(self.folder / "own.wgr").read_bytes()]:
            launches = self.show(content)["launches"]
            for pack in (samples.zstd, gzip.compress):
                self.assertEqual(self.show(pack(content))["launches"], launches)

    def test_a_cut_is_noticed(self):
        report = self.show(samples.zstd(samples.ncu_report([1000.0] * 20, with_code=False))[:-1500])
        self.assertEqual((report["complete"], len(report["launches"]) > 10), (False, True))


class BrokenJson(Shell):
    def trace_with(self, event):
        kernels = [json.dumps(pytorch_kernel("k", 100 * number, 5, number)) for number in (1, 2)]
        return f'{{"traceEvents": [\n{kernels[0]},\n{event},\n{kernels[1]}\n],\n"traceName": "C:\\t\\", "a": 1}}'

    def test_names_are_read_as_they_were_meant(self):
        for name in ("lab\\units\\x", "C:\\data\\", 'say "hi", now', "two\nlines\x01", 'f("a")', "a\\u12"):
            event = f'{{"ph": "X", "cat": "cpu_op", "name": "{name}", "ts": 1, "dur": 1, "args": {{"a": inf, "b": }}}}'
            report = self.show(self.trace_with(event))
            self.assertEqual(([item["name"] for item in report["nvtx_ranges"]], report["causes"]), ([name], []))

    def test_valid_json_is_read_exactly(self):
        chance = random.Random(3)
        pieces = ['"', "\\", ",", ":", "{", "}", "]", " ", "ph", "n", "é", "😀", "\n", '", "ph":', "\\u0041"]
        names = {"".join(chance.choices(pieces, k=6)) for _ in range(15)}
        events = [dict(ph="X", cat="cpu_op", name=name, ts=1, dur=1, args={name: [name, name]}) for name in names]
        for indent in (None, 1):
            report = self.show(json.dumps(events + [pytorch_kernel("k", 1, 1)], indent=indent))
            self.assertEqual({item["name"] for item in report["nvtx_ranges"]}, names)

    def test_a_bad_event_costs_at_most_itself(self):
        for event in ('{"ph": "X", "name": "open}', '{"ph": "X", "args": {"a": [1, 2', '{"ph": "X", "args": {}',
                      '{"ph": "X"}}', '{"ph" "X"]', '{"ph": "X", "a": ' + "[" * 100, "nonsense"):
            report = self.show(self.trace_with(event))
            self.assertEqual((len(report["launches"]), ids_of(report["causes"])), (2, ["import-partial"]), event)


class Times(Shell):
    def test_impossible_times_blame_the_trace(self):
        for kernels, saying in (([("a", 10, 9000, 1), ("b", 20, 5, 2), ("b", 30, 5, 3)], "a 9.0 ms.*2 later launches"),
                                ([("b", 2000, 5, 1), ("a", 0, 9000, 2)], "a 9.0 ms"),
                                ([("a", 10, -4, 1), ("b", 20, 5, 2)], "no usable time for 1 launch"),
                                ([("a", 10, -4, 1)], "no usable time")):
            [cause] = self.show(pytorch_trace([pytorch_kernel(*kernel) for kernel in kernels]))["causes"]
            self.assertEqual(cause["id"], "impossible-times")
            self.assertRegex(cause["message"], saying)

    def test_streams_and_the_kernels_of_a_graph_may_overlap(self):
        kernels = [pytorch_kernel("a", 10, 9000, 1), pytorch_kernel("b", 20, 5, 1),
                   pytorch_kernel("c", 30, 5, 2, stream=8)]
        self.assertEqual(self.show(pytorch_trace(kernels))["causes"], [])


class PythonStacks(Shell):
    def test_a_launch_has_the_functions_and_operators_around_its_call(self):
        def span(category, name, start, duration, thread=5, **args):
            return dict(ph="X", cat=category, name=name, pid=77, tid=thread, ts=start, dur=duration, args=args)
        functions = [span("python_function", "torch/nn/functional.py(9): relu", 8, 9),
                     span("python_function", "train.py(12): step", 2, 50),
                     span("python_function", "train.py(3): earlier", 3, 5),
                     span("python_function", "other.py(1): elsewhere", 0, 99, thread=6),
                     span("cpu_op", "aten::relu", 9, 6)]
        older = [span("cpu_op", "aten::relu", 9, 6,
                      **{"Call stack": "torch/nn/functional.py(9): relu;train.py(12): step;"})]
        for events in (functions, older):
            [stack] = self.show(pytorch_trace([pytorch_kernel("k", 20, 5, 1), *events]))["stacks"]
            self.assertEqual([frame["function"] for frame in stack["frames"]], ["aten::relu", "relu", "step"])
            self.assertRegex(self.warpglass("show", "input", "--by", "line"), "train.py:12.*aten::relu")
