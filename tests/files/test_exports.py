import contextlib
import json
import shutil
import sqlite3

import samples
from shell import GATHER_LINE, JOB, SECTORS, SOURCE, TIME, WARPGLASS, Shell, table_in

HOSTILE = '=1+"x"\x1b[2J'


class Exports(Shell):
    def test_csv_has_every_metric_with_its_origin(self):
        report = self.simulate("run")
        rows = table_in(self.warpglass("show", report, "--format", "csv"))
        self.assertEqual({(int(row["launch"]), row["metric"]): (float(row["value"]), row["origin"]) for row in rows},
                         {(launch["id"], name): (metric["value"], metric["origin"])
                          for launch in self.show(report)["launches"] for name, metric in launch["metrics"].items()})
        self.assertEqual({row["origin"] for row in rows if row["metric"] in (TIME, SECTORS)},
                         {"estimated", "simulated"})

    def test_names_stay_text(self):
        file = self.file(samples.pytorch_trace([samples.pytorch_kernel(HOSTILE, 1, 1)]))
        row = table_in(self.warpglass("show", file, "--format", "csv"))[0]
        self.assertEqual(row["signature"], '\'=1+"x"\\x1b[2J')
        for words in (["show", file, "--format", "perfetto"], ["ncu", "-i", file], ["nvprof", "-i", file],
                      ["diff", file, file], ["check", file, "--max", "time=0"]):
            self.assertNotIn("\x1b", self.warpglass(*words, status=None) + self.err, words)

    def test_damage_is_said_where_the_format_has_no_place_for_it(self):
        self.warpglass("show", self.file(samples.ncu_report()[:-9]), "--format", "csv")
        self.assertIn("file-damaged", self.err)

    def test_a_wild_event_id_is_refused_at_once(self):
        report = self.simulate("run")
        with contextlib.closing(sqlite3.connect(report)) as database, database:
            database.execute("UPDATE api_call SET id = 1 << 42 WHERE id = (SELECT max(id) FROM api_call)")
        self.warpglass("show", report, "--format", "html", status=2)
        self.assertIn("damaged", self.err)

    def test_advice_lines_and_sarif_point_at_the_source(self):
        report = self.simulate("run", stride=32)
        self.assertRegex(self.warpglass("show", report, "--format", "advice"),
                         rf"^{SOURCE}:{GATHER_LINE}: warning: gather: .*simulated\) \[uncoalesced-global\]\n.*: note: ")
        self.folder = SOURCE.parent.parent
        [run] = json.loads(self.warpglass("show", report, "--format", "sarif"))["runs"]
        result = run["results"][0]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual((place["artifactLocation"]["uri"], place["region"]["startLine"]),
                         ("programs/job.cu", GATHER_LINE))
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], "uncoalesced-global")
        self.assertIn(place["artifactLocation"]["uriBaseId"], run["originalUriBaseIds"])
        self.assertIn("neighbouring", run["tool"]["driver"]["rules"][result["ruleIndex"]]["fullDescription"]["text"])

    def test_sarif_doubles_braces_in_messages(self):
        self.warpglass("--gpu", "t4", "-o", "run", "-k", "{0}", JOB, status=None)
        [run] = json.loads(self.warpglass("show", "run.wgr", "--format", "sarif"))["runs"]
        self.assertIn("{{0}}", run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"])

    def test_perfetto_keeps_times_and_parts_slices_that_overlap(self):
        kernels = [samples.pytorch_kernel("first", 20, 5.001, 1), samples.pytorch_kernel("second", 22, 5)]
        text = self.warpglass("show", self.file(samples.pytorch_trace(kernels)), "--format", "perfetto")
        slices = {event["name"]: event for event in json.loads(text)["traceEvents"] if event["ph"] == "X"}
        self.assertEqual((slices["first"]["ts"], slices["first"]["dur"]), (11, 5.001))
        self.assertNotEqual(slices["first"]["tid"], slices["second"]["tid"])
        self.assertEqual(slices["step"]["tid"], slices["cudaLaunchKernel"]["tid"])
        self.assertEqual(slices["first"]["bind_id"], slices["cudaLaunchKernel"]["bind_id"])
        self.refuses(["show", self.file(text)], "wrote for Perfetto")

    def test_perfetto_lays_launches_without_starts_end_to_end(self):
        events = json.loads(self.warpglass("show", self.file(samples.ncu_report()), "--format",
                                           "perfetto"))["traceEvents"]
        self.assertEqual([(event["ts"], event["dur"]) for event in events if event["ph"] == "X"], [(0, 2), (2, 3)])


class Help(Shell):
    def test_bash_completes_commands_options_and_choices(self):
        self.file(self.warpglass("completion", "bash"), "completion")
        for words, expected in (("di", "diff"), ("show --form", "--format"), ("show --format sa", "sarif"),
                                ("--gpu rtx309", "rtx3090 rtx3090ti"), ("ncu --page r", "raw")):
            script = f"source completion; COMP_WORDS=(warpglass {words}); COMP_CWORD={len(words.split())}; _warpglass; "
            self.assertEqual(self.command("bash", "-c", script + 'echo "${COMPREPLY[@]}"').strip(), expected)

    def test_the_other_shells_read_their_scripts(self):
        for shell in ("zsh", "fish"):
            with self.subTest(shell):
                if not shutil.which(shell):
                    self.skipTest(f"{shell} is not installed")
                self.command(shell, "-n", self.file(self.warpglass("completion", shell)))

    def test_the_manual_has_every_command_and_option(self):
        manual = self.warpglass("manual").replace("\\-", "-")
        for command in ("profile", "show", "check", "ncu"):
            self.assertIn(f".SS warpglass {command}", manual)
            for word in self.command(WARPGLASS, command, "--help").replace(",", " ").split():
                if word.startswith("--") and word != "--help":
                    self.assertIn(word, manual)
