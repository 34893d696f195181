"""Prints the least seconds that a launch-bound loop takes. Arguments are activities for torch.profiler to record."""

import contextlib
import sys
import time

import torch


def loop():
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(10000):
        values.add_(1)
    torch.cuda.synchronize()
    return time.perf_counter() - start


values = torch.zeros(256, device="cuda")
loop()
activities = [getattr(torch.profiler.ProfilerActivity, name) for name in sys.argv[1:]]
with torch.profiler.profile(activities=activities) if activities else contextlib.nullcontext():
    print(min(loop() for _ in range(3)))
