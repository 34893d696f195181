"""--remote. Both ends see the same files, so --remote-folder names a folder that lacks the user's."""

import json
import os
import pty
import random
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from shell import BUILD, WARPGLASS, Shell, ids_of
from sshd import Sshd, script

TALK = BUILD / "tests/remote/talk"
PROGRAMS = Path(__file__).resolve().parent / "programs"
THERE = ["--remote", "there", "--gpu", "t4"]


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Remote(Shell):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.sshd = Sshd(Path(folder.name), f"{WARPGLASS.parent}:{os.environ['PATH']}")
        cls.addClassCleanup(cls.sshd.stop)

    def setUp(self):
        super().setUp()
        self.environment["PATH"] = f"{self.sshd.bin}:{os.environ['PATH']}"

    def tearDown(self):
        self.wait_until(lambda: not list(self.sshd.temporary.iterdir()))
        self.assertEqual([path for path in self.sshd.home.rglob("*") if not path.is_dir()], [])

    def wait_until(self, condition):
        limit = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), limit)
            time.sleep(0.02)

    def start(self, *words, **streams):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        process = subprocess.Popen([WARPGLASS, *THERE, *words], cwd=self.folder, env=self.environment,
                                   start_new_session=True, **streams)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_waiting(self, **streams):
        """Returns warpglass here, and the numbers of the program and of warpglass there."""
        process = self.start(TALK, "wait", **streams)
        return process, [int(word) for word in process.stdout.readline().split()[1:]]

    def last_run(self, form="json"):
        return json.loads(self.warpglass("show", "--format", form))

    def test_the_report_is_shown_named_and_remembered_here(self):
        self.warpglass(*THERE, "-o", "run", "--log", "log", "-k", "spread", "--no-reuse", TALK)
        self.assertIn("warpglass show run.wgr -k spread", self.err)
        self.assertIn("uncoalesced-global", ids_of(self.show(self.folder / "run.wgr")["advice"]))
        self.assertEqual(self.last_run()["command"], str(TALK))
        self.assertIn("environment: ", (self.folder / "log").read_text())
        self.refuses([*THERE, "-o", "run", TALK], "run.wgr exists")

    def test_suggested_commands_run_there_too(self):
        self.warpglass(*THERE, "-k", "other", TALK, status=3)
        self.assertRegex(self.err, "warpglass .*--remote there.* " + str(TALK))

    def test_arguments_and_variables_stay_data(self):
        words = ["", "a b", "$(touch x)", "'\"\\", "*", "--remote", "é\n;", "%p", "[a,b]"]
        out = self.warpglass("trace", *THERE, "--remote-env", "ONE", "--remote-env", "TWO=$ONE;", "sh", "-c",
                             'printf "$ONE$TWO$THREE"; exec "$@"', "sh", TALK, *words, ONE="secret ", THREE="3")
        self.assertEqual(out, "secret $ONE;" + "".join(f"[{word}]" for word in words))
        self.assertEqual(self.last_run()["mode"], "trace")
        self.assertNotIn(b"--remote-env", (self.folder / ".cache/warpglass/last.wgr").read_bytes())

    def test_input_output_and_status_are_the_programs(self):
        data = random.Random(1).randbytes(3 << 20)
        process = self.start(TALK, "copy", "fail", stdin=subprocess.PIPE)
        out, err = process.communicate(data)
        self.assertTrue(out == data)
        self.assertIn(b"failing\n", err)
        self.assertEqual(process.returncode, 7)

    def test_a_prompt_shows_on_a_terminal_before_its_answer(self):
        outside, inside = pty.openpty()
        self.addCleanup(os.close, outside)
        process = self.start(TALK, "ask", "copy", stdin=inside, stdout=inside, stderr=inside)
        os.close(inside)
        seen = b""
        for wanted, typed in (b"number? ", b"21\n"), (b"twice: 42\r\n", b"\x04"), (b"More: ", b""):
            while wanted not in seen:
                seen += os.read(outside, 4096)
            os.write(outside, typed)
        self.assertEqual(process.wait(), 0)
        self.assertIn(b"number? 21\r\ntwice", seen)

    def test_a_program_ends_when_its_reader_does(self):
        process = self.start(TALK, "flood")
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual(process.wait(), 128 + signal.SIGPIPE)

    def test_ctrl_c_gives_the_answer_so_far_even_with_input_unread(self):
        with open("/dev/zero") as endless:
            process, there = self.start_waiting(stdin=endless)
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.wait(), 128 + signal.SIGINT)
        self.assertEqual(len(self.last_run()["launches"]), 1)
        self.assertFalse(any(map(is_running, there)))

    def test_the_run_ends_there_if_warpglass_is_killed_here(self):
        process, there = self.start_waiting()
        process.kill()
        self.wait_until(lambda: not any(map(is_running, there)))

    def test_a_lost_connection_is_named_and_outdates_the_last_run(self):
        self.warpglass("--gpu", "t4", TALK)
        process, there = self.start_waiting()
        os.kill(int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()), signal.SIGKILL)
        self.assertIn(b"the connection to there was lost", process.stderr.read())
        self.assertEqual(process.wait(), 2)
        self.wait_until(lambda: not any(map(is_running, there)))
        self.assertIn("report-outdated", ids_of(self.last_run()["causes"]))

    def test_a_daemon_is_not_left_running(self):
        out = self.warpglass(*THERE, "sh", "-c", f"setsid sleep 600 & echo $!; exec {TALK}")
        self.assertFalse(is_running(int(out)))

    def test_a_source_file_is_sent_with_its_headers_and_keeps_its_paths(self):
        shutil.copytree(PROGRAMS, self.folder / "my code")
        self.warpglass(*THERE, "--remote-folder", "~", "my code/talk.cu")
        self.assertIn(f"running a copy of my code/talk.cu and of 1 header on there, in {self.sshd.home}", self.err)
        [file] = self.last_run("editor")["files"]
        self.assertEqual(file["path"], str(self.folder / "my code/spread.cuh"))
        self.assertEqual(file["lines"], (PROGRAMS / "spread.cuh").read_text().splitlines())
        self.assertEqual(self.last_run()["command"], "'my code/talk.cu'")

    def test_a_program_that_is_only_here_is_sent(self):
        self.file("", "input.txt")
        shutil.copy(TALK, self.folder)
        self.warpglass(*THERE, "--remote-folder", "~", "./talk", "input.txt")
        self.assertIn("running a copy of ./talk on there", self.err)
        self.assertIn("there lacks input.txt", self.err)
        self.assertIn("lines", self.last_run("editor")["files"][0])

    def test_a_program_in_the_remote_folder_is_preferred_and_that_is_said(self):
        (self.folder / "far").mkdir()
        shutil.copy(TALK, self.folder / "far/app")
        script(self.folder / "app", "exit 9")
        self.warpglass(*THERE, "--remote-folder", self.folder / "far", "./app")
        self.assertIn("is not the file of that name here", self.err)

    def test_a_gpu_file_is_sent(self):
        rows = (Path(__file__).parents[2] / "data/gpus.tsv").read_text().splitlines()
        header, row = [line for line in rows if line.startswith(("short_name\t", "gtx1650\t"))]
        self.file(f"{header}\n{row}\n", "mine.tsv")
        self.warpglass("--remote", "there", "--remote-folder", "~", "--gpu", "mine.tsv", TALK)
        self.assertIn(self.last_run()["devices"][0]["name"], row)

    def test_each_failure_is_named(self):
        self.warpglass(*THERE, TALK, status=2, PATH="/nowhere")
        self.assertIn("takes ssh, which is not in PATH", self.err)
        self.refuses(["--remote", "stranger", TALK], "cannot connect to stranger")
        self.refuses([*THERE, "--remote-warpglass", "/no/warpglass", TALK], "no warpglass started on there")
        old = script(self.folder / "old", "echo warpglass 0.0.9")
        self.refuses([*THERE, "--remote-warpglass", old, TALK], "there has another version: warpglass 0.0.9")
        new = script(self.folder / "new", r"printf '\001serving\001warpglass 9.0 (protocol 5)\n'; cat")
        self.refuses([*THERE, "--remote-warpglass", new, TALK], "there has another version: warpglass 9.0")
        self.refuses([*THERE, "--remote-folder", "absent", TALK], "on there: --remote-folder absent: No such")
        self.refuses(["--remote=-oProxyCommand=false", TALK], "is no host")
        self.refuses(["--remote-folder", "x", TALK], "needs --remote HOST")
        self.warpglass(*THERE, "./absent", status=127)
        self.assertIn("./absent could not be started", self.err)
