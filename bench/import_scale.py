#!/usr/bin/env python3
"""import_scale.py [EVENTS]...: the CPU time and peak memory of importing each format, as its files grow."""

import os
import sqlite3
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

WARPGLASS = Path(__file__).resolve().parents[1] / "build/bin/warpglass"
METRICS = 20  # Of a launch, in the formats whose events are metrics.


def write_database(path: Path, events: int, strings: str, kernels: str, name_column: str) -> None:
    """Half launches and half API calls."""
    count = f"WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT {events // 2})"
    times = "i * 1000 AS start, i * 1000 + 500 AS end, i AS correlationId"
    connection = sqlite3.connect(path)
    connection.executescript(f"""
        PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
        CREATE TABLE {strings} AS SELECT 1 AS id, 1 AS _id_, 'kernel' AS value;
        CREATE TABLE CUPTI_ACTIVITY_KIND_{kernels} AS {count}
          SELECT {times}, 0 AS deviceId, 7 AS streamId, i % 50 + 1 AS gridX, 1 AS {name_column} FROM n;
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS {count} SELECT {times}, 211 AS cbid, 1 AS nameId FROM n""")
    connection.close()


def write_pytorch(path: Path, events: int) -> None:
    with path.open("w") as file:
        file.write('{"traceEvents": [{}')
        for i in range(events // 2):
            for category in ("cuda_runtime", "kernel"):
                file.write(f',{{"ph":"X","cat":"{category}","name":"k",'
                           f'"ts":{i}.5,"dur":1,"args":{{"correlation":{i}}}}}')
        file.write("]}")


def write_ncu_csv(path: Path, events: int) -> None:
    with path.open("w") as file:
        file.write('"ID","Process ID","Kernel Name","Metric Name","Metric Value"\n')
        for i in range(events):
            file.write(f'"{i // METRICS}","1","k","sm__metric{i % METRICS}.sum","{i}"\n')


def write_ncu_report(path: Path, events: int) -> None:
    def record(data: bytes) -> bytes:
        return struct.pack("<I", len(data)) + data

    names = b"".join(b"\x0a\x04m__" + bytes([97 + index]) for index in range(METRICS))
    result = b"\x2a\x01k" + b"".join(b"\x6a\x06\x08" + bytes([index]) + b"\x12\x02\x28\x01" for index in range(METRICS))
    with path.open("wb") as file:
        file.write(b"NVR\0" + record(b"\x08\x07") + record(b"\x22" + bytes([len(names)]) + names))
        for _ in range(events // METRICS):
            file.write(record(b"\x10\x01") + record(result))


def write_nsys_report(path: Path, events: int) -> None:
    """With its blocks left uncompressed."""
    def varint(number: int) -> bytes:
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)

    def sized(data: bytes) -> bytes:
        return varint(len(data)) + data

    def launch(index: int) -> bytes:
        times = b"\x08" + varint(10 * index + 1) + b"\x10" + varint(10 * index + 6) + b"\x18" + varint(index)
        return b"\x0a" + sized(b"\x08\x4f\xda\x06" + sized(times + b"\x30\x07\xaa\x06\x02\x08\x00"))

    with path.open("wb") as file:
        start = file.write(b"NVIDIA Tegra Profiler Report 1.")
        file.write(b"QDTEXT00\0\0")
        for first in range(0, events, 5000):
            file.write(sized(b"".join(map(launch, range(first, min(first + 5000, events))))))
        strings = file.tell() - start - len("QDTEXT00")
        file.write(sized(b"\x0a\x01k"))
        offsets = file.tell()
        end = offsets + file.write(b"\x10" + varint(strings))
        for name, begin, stop in ((b"Raw Sampling Data", start, offsets), (b"Sampling Data Offsets", offsets, end)):
            extent = b"\x10" + varint(begin) + b"\x18" + varint(stop - begin)
            file.write(b"\x0a" + sized(b"\x0a" + sized(name) + extent))
        file.write(struct.pack("<Q", end) + b"U3w[END]")


def write_ncu_text(path: Path, events: int) -> None:
    rule = f"{'-' * 16} {'-' * 4} {'-' * 8}\n"
    rows = "".join(f"{f'sm__metric{index}.sum':16} inst {index:8}\n" for index in range(METRICS))
    with path.open("w") as file:
        for _ in range(events // METRICS):
            file.write(f"k (1, 1, 1)x(32, 1, 1), Context 1, Stream 7\n{rule}{rows}{rule}")


def write_nvprof_log(path: Path, events: int) -> None:
    with path.open("w") as file:
        file.write("Start  Duration  Stream  Name\n")
        for i in range(events):
            file.write(f"{10 * i + 1}ns  5ns  7  k [{i}]\n")


WRITERS: dict[str, Callable[[Path, int], None]] = {
    "Nsight Systems": lambda path, events: write_database(path, events, "StringIds", "KERNEL", "shortName"),
    "nvprof": lambda path, events: write_database(path, events, "StringTable", "CONCURRENT_KERNEL", "name"),
    "PyTorch": write_pytorch,
    "Nsight Compute": write_ncu_report,
    "ncu --csv": write_ncu_csv,
    ".nsys-rep": write_nsys_report,
    "ncu's text": write_ncu_text,
    "nvprof's text": write_nvprof_log,
}


def cost_of_showing(path: Path) -> tuple[float, int]:
    """CPU seconds, and peak MiB."""
    process = subprocess.Popen([WARPGLASS, "show", path], env={"HOME": str(path.parent)}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"warpglass show ended with status {status}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


if __name__ == "__main__":
    print(f"{'format':16}{'events':>12}{'µs each':>10}{'peak MiB':>10}{'cached, ms':>12}")
    for name, write in WRITERS.items():
        for size in map(int, sys.argv[1:] or ["100000", "1000000"]):
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder, "input"), size)
                seconds, peak = cost_of_showing(Path(folder, "input"))
                again, _ = cost_of_showing(Path(folder, "input"))
                print(f"{name:16}{size:12,}{1e6 * seconds / size:10.1f}{peak:10}{1e3 * again:12.0f}", flush=True)
