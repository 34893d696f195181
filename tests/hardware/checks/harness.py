"""What the checks share: the bundle's files, running warpglass, and the list of checks."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import recordings

BUNDLE = Path(__file__).resolve().parent.parent
WARPGLASS = BUNDLE / "bin/warpglass"
RESULTS = Path(os.environ.get("RESULTS", BUNDLE / "results")).resolve()
BUILT = BUNDLE / "built"

DURATION = "gpu__time_duration.sum"
LOADS = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"
REFUSALS = {"counters-denied", "counters-busy", "gpu-unsupported"}
RECORDED = {"trace-launches", "trace-managed", "trace-fault", "profile-refused", "counters-default", "waste-default",
            "waste-full", "crowded", "triton"}

checks = {}


class Skipped(Exception):
    """This machine cannot run the check."""


def check(function):
    checks[function.__name__.replace("_", "-")] = function
    return function


def program(name, scenario):
    return [BUILT / name, scenario]


def marked_line(path, mark):
    return next(number for number, text in enumerate(path.read_text().splitlines(), 1) if text.endswith(f"@{mark}"))


def output_of(command):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=120).stdout


class Run:
    """One run of warpglass. Its records and output are kept under results/NAME."""

    def __init__(self, name, options, command, status=0, stdout="ok\n", causes=(), prefix=(), keep=True):
        folder = RESULTS / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        report = BUILT / "last.wgr"
        keeping = ["--keep-records", folder / "records"] if keep else []
        words = [*prefix, WARPGLASS, *options.split(), *keeping, "-f", "-o", report, "--", *command]
        run = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
                             timeout=100)
        self.stdout, self.stderr = run.stdout, run.stderr
        (folder / "output.txt").write_text(run.stdout + run.stderr)
        assert status in (run.returncode, None), f"{name}: exit status {run.returncode}: {run.stdout[-200:]}"
        assert stdout in (run.stdout, None), f"{name}: the program printed {run.stdout[-200:]!r}"
        if not keep:
            return
        self.report = json.loads(output_of([WARPGLASS, "show", report, "--format", "json"]))
        assert self.report["backend"] == ("sim" if "--gpu" in options else "gpu"), f"{name} did not run on a GPU"
        self.launches = self.report["launches"]
        found = {cause["id"] for cause in self.report["causes"]}
        if refusals := found & REFUSALS:
            raise Skipped(f"no counters here: {', '.join(refusals)}")
        assert causes is None or found == set(causes), f"{name}: the causes are {self.report['causes']}"
        if name in RECORDED:
            recordings.save(folder / "records", self.report, RESULTS / f"recordings/{name}.tar.xz")

    def of(self, kernel):
        return [launch for launch in self.launches if launch["kernel"] == kernel]


def value(launch, metric):
    return launch["metrics"].get(metric, {}).get("value")


def measured(launches):
    return [launch for launch in launches if value(launch, "smsp__inst_executed.sum") is not None]
