#!/usr/bin/python3
"""The simulator beside PoCL and Oclgrind, in CPU time on one core.

Needs `ninja -C build simulator_bench`, and Debian's pocl-opencl-icd, oclgrind and python3-pyopencl.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy
import pyopencl

HERE = Path(__file__).resolve().parent
ELEMENTS = 1 << 24
SHAPES = {"saxpy": ((ELEMENTS,), (256,)), "sgemm": ((512, 512), (32, 32)), "reduce": ((ELEMENTS,), (256,))}
OCLGRIND_SHARE = 256  # It runs one block in so many, and its time is scaled up.


def time_kernels(share: int) -> None:
    context = pyopencl.Context([pyopencl.get_platforms()[0].get_devices()[0]])
    queue = pyopencl.CommandQueue(context)
    program = pyopencl.Program(context, (HERE / "peers.cl").read_text()).build(cache_dir=False)
    ones = numpy.ones(ELEMENTS, numpy.float32)
    arrays = [pyopencl.Buffer(context, pyopencl.mem_flags.COPY_HOST_PTR, hostbuf=ones) for _ in range(3)]
    for name, (threads, block) in SHAPES.items():
        threads = tuple(round(length / share ** (1 / len(threads))) for length in threads)
        times = []
        for _ in range(3):
            start = time.process_time()
            getattr(program, name)(queue, threads, block, *arrays).wait()
            times.append(time.process_time() - start)
        print("took", name, min(times) * share * 1e3)


def peer_times(*command: str) -> dict[str, float]:
    one_thread = {**os.environ, "POCL_MAX_PTHREAD_COUNT": "1", "OCLGRIND_NUM_THREADS": "1"}
    lines = subprocess.check_output(command, env=one_thread, text=True).splitlines()
    return {line.split()[1]: float(line.split()[2]) for line in lines if line.startswith("took ")}


def compare(bench: Path) -> None:
    pocl = peer_times(sys.executable, __file__, "--share", "1")
    oclgrind = peer_times("oclgrind", "--inst-counts", sys.executable, __file__, "--share", str(OCLGRIND_SHARE))
    print("times a plain loop: kernel, warpglass, PoCL, Oclgrind")
    for row in subprocess.check_output([bench, *SHAPES], text=True).splitlines()[1:]:
        name, loop_ms, _, ratio = row.split()[:4]
        print(f"{name:8} {ratio:>6} {pocl[name] / float(loop_ms):8.1f} {oclgrind[name] / float(loop_ms):8.0f}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--share"]:
        time_kernels(int(sys.argv[2]))
    else:
        compare(HERE.parents[1] / "build/bench/simulator_bench")
