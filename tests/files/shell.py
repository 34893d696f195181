"""A user in a folder of their own."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("WARPGLASS_BUILD_DIR", Path(__file__).parents[2] / "build"))
WARPGLASS = BUILD / "bin/warpglass"
JOB = BUILD / "tests/files/job"
SOURCE = Path(__file__).resolve().parent / "programs/job.cu"
GATHER_LINE = 12
TIME = "gpu__time_duration.sum"
SECTORS = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"


def table_in(text):
    """The CSV among a profiler's own lines."""
    return list(csv.DictReader(line for line in text.splitlines() if not line.startswith("==")))


def values_of(launch):
    return {name: metric["value"] for name, metric in launch["metrics"].items()}


def ids_of(items):
    return [item["id"] for item in items]


class Shell(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {"PATH": os.environ["PATH"], "HOME": folder.name}

    def file(self, content, name="input"):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def command(self, *words, status=0, **variables):
        """Returns standard output, and keeps standard error in self.err. With status=None, any will do."""
        done = subprocess.run([str(word) for word in words], cwd=self.folder, env=self.environment | variables,
                              capture_output=True, text=True, errors="replace", timeout=120)
        self.err, self.status = done.stderr, done.returncode
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def warpglass(self, *words, **options):
        return self.command(WARPGLASS, *words, **options)

    def show(self, content, *words):
        path = content if isinstance(content, Path) else self.file(content)
        return json.loads(self.warpglass("show", path, "--format", "json", *words))

    def simulate(self, name, stride=1, **variables):
        self.warpglass("--gpu", "t4", "-o", name, JOB, stride, **variables)
        return self.folder / f"{name}.wgr"

    def refuses(self, words, saying):
        self.warpglass(*words, status=2)
        self.assertIn(saying, self.err)
