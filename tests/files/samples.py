"""Small files in other profilers' formats. `samples.py FORMAT FOLDER` writes one, as a seed for fuzzing."""

import json
import sqlite3
import struct
import sys
import tempfile
from pathlib import Path

import logs
from shell import BUILD, SECTORS, SOURCE, TIME

GATHER = "_Z6gatherPKfPfi"
ENTRY = 0x7f0000001000


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protobuf from pairs of a field number and a value."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        elif isinstance(value, float):
            encoded += varint(number << 3 | 1) + struct.pack("<d", value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += varint(number << 3 | 2) + varint(len(data)) + data
    return encoded


def typed(value):
    return message(({str: 1, float: 3, int: 5}[type(value)], value))


def record(data):
    return struct.pack("<I", len(data)) + data


def ncu_block(modules=(), results=(), strings=(), more=()):
    payload = b"".join(map(record, [*modules, *results]))
    table = message(*((1, text) for text in strings))
    process = message((1, 77), (3, "/work/app"))
    header = message((1, len(modules)), (2, len(results)), (4, table), (5, len(payload)), (6, process), *more)
    return record(header) + payload


def ncu_report(durations=(2000.0, 3000.0), with_code=True, load_offset=0x80, more_fields=()):
    """Launches of gather, whose one load touches 32 sectors where 4 would do."""
    load = ENTRY + load_offset
    totals = {
        "device__attribute_display_name": "Test GPU", "device__attribute_compute_capability_major": 8,
        "device__attribute_compute_capability_minor": 6, "launch__registers_per_thread": 16.0, SECTORS: 3200.0,
        "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum": 100.0, "not_a_number": float("nan"),
        "lts__t_sectors.avg.pct_of_peak_sustained_elapsed": 90.0,
    }
    instances = {
        "launch__function_pcs": {0: ENTRY}, "inst_executed": {ENTRY: 100, load: 100}, "memory_access_type": {load: 2},
        "memory_l2_theoretical_sectors_global": {load: 3200}, "memory_l2_theoretical_sectors_global_ideal": {load: 400},
        "sass__inst_executed_per_opcode": {"LDG": 100},
    }
    names = [TIME, *totals, *instances]
    metrics = [message((1, names.index(name)), (2, typed(value))) for name, value in totals.items()]
    for name, values in instances.items():
        pairs = [(3, message((1, typed(key)), (2, typed(value)))) for key, value in values.items()]
        metrics.append(message((1, names.index(name)), *pairs))
    data = b"NVR\0" + record(message((1, 7)))
    if with_code:
        sources = message((1, message((1, str(SOURCE)), (2, "kept line\n" * 30))))
        data += ncu_block(modules=[message((1, 5), (4, (BUILD / "tests/files/job.cubin").read_bytes()), (8, sources))])
    for number, duration in enumerate(durations):
        result = message((5, GATHER), (10, message((1, 25), (2, 1), (3, 1))), (11, message((1, 128), (2, 1), (3, 1))),
                         (13, message((1, 0), (2, typed(duration)))), *((13, metric) for metric in metrics),
                         (15, message((1, 5))), (22, 1), (23, 7), *more_fields)
        data += ncu_block(results=[result], strings=names if number == 0 else ())
    return data


CSV_HEADER = ["ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Context", "Stream", "Block Size",
              "Grid Size", "Device", "CC", "Section Name", "Metric Name", "Metric Unit", "Metric Value"]


def ncu_rows(launch, *metrics, kernel="void ns::scan<float, 4>(float *, int)"):
    start = [str(launch), "77", "app", "127.0.0.1", kernel, "1", "7", "(128, 2, 1)", "(64, 1, 1)", "0", "8.6"]
    return [start + list(metric) for metric in metrics]


def as_ncu_writes(rows):
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


DETAILS = [CSV_HEADER] + [row for launch in (0, 1) for row in ncu_rows(
    launch,
    ("GPU Speed Of Light Throughput", "Duration", "usecond", "1,234.50"),
    ("GPU Speed Of Light Throughput", "Memory Throughput", "%", "61.84"),
    ("Memory Workload Analysis", "Memory Throughput", "Gbyte/second", "196.46"),
    ("Launch Statistics", "Function Cache Configuration", "", "CachePreferNone"),
    ("Command line profiler metrics", SECTORS, "sector", "65,536"))]


def database(tables):
    with tempfile.NamedTemporaryFile() as file:
        connection = sqlite3.connect(file.name)
        connection.execute("PRAGMA page_size = 512")
        connection.execute("PRAGMA synchronous = OFF")
        for name, rows in tables.items():
            connection.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
        for name, rows in tables.items():
            marks = ", ".join("?" * len(rows[0]))
            connection.executemany(f"INSERT INTO {name} VALUES ({marks})", [list(row.values()) for row in rows])
        connection.commit()
        connection.close()
        return Path(file.name).read_bytes()


def cupti_kernel(correlation, start, end, **more):
    return dict(start=start, end=end, correlationId=correlation, deviceId=0, contextId=1, streamId=7, gridX=8, gridY=1,
                gridZ=1, blockX=64, blockY=1, blockZ=1, registersPerThread=20, **more)


def nvprof_tables():
    thread = struct.pack("<III", 77, 5, 0)
    kinds = {
        "NAME": [dict(objectKind=1, objectId=thread, name=1)],
        "DEVICE": [dict(id=0, name=2, computeCapabilityMajor=7, computeCapabilityMinor=0, numMultiprocessors=80)],
        "RUNTIME": [dict(cbid=20, start=100, end=400, processId=77, threadId=5, correlationId=1, returnValue=2)],
        "MEMCPY": [dict(copyKind=1, srcKind=1, dstKind=3, bytes=4096, start=500, end=700, deviceId=0, streamId=7)],
        "MARKER": [dict(flags=4, timestamp=9000, id=1, objectId=thread, name=0, domain=0),
                   dict(flags=2, timestamp=1000, id=1, objectId=thread, name=5, domain=0)],
        "FUNCTION": [dict(id=1, name=3)],
        "SOURCE_LOCATOR": [dict(id=2, lineNumber=12, fileName=6)],
        "GLOBAL_ACCESS": [dict(flags=260, sourceLocatorId=2, correlationId=3, functionId=1, pcOffset=64, executed=10,
                               l2_transactions=320, theoreticalL2Transactions=40)],
        # In the order of completion.
        "CONCURRENT_KERNEL": [cupti_kernel(3, 2000, 2500, name=3), cupti_kernel(2, 2100, 5100, name=4)],
    }
    strings = ["-- null --", "./app", "Tesla V100", GATHER, "_Z4fillPf", "step", "/src/app.cu"]
    return {"StringTable": [dict(_id_=index, value=text) for index, text in enumerate(strings)],
            **{f"CUPTI_ACTIVITY_KIND_{kind}": rows for kind, rows in kinds.items()}}


def nsys_tables(launches=2):
    process = 1 << 48 | 77 << 24
    copy = dict(start=50, end=90, deviceId=0, globalPid=process, bytes=4096, srcKind=1, dstKind=2)
    return {
        "StringIds": [dict(id=1, value="void ns::scan<int>(int *)"), dict(id=2, value="cudaLaunchKernel_v7000")],
        "TARGET_INFO_SESSION_START_TIME": [dict(utcEpochNs=2 * 10**18)],
        "TARGET_INFO_GPU": [dict(id=0, name="Unused"), dict(id=3, name="Tesla T4")],
        "TARGET_INFO_CUDA_DEVICE": [dict(gpuId=3, cudaId=0, pid=77)],
        "META_DATA_CAPTURE": [dict(name="PROCESS_0:COMMAND", value="./app"),
                              dict(name="PROCESS_0:ENVIRONMENT_VARIABLE", value="TOKEN=secret")],
        "CUPTI_ACTIVITY_KIND_RUNTIME": [dict(start=10, end=40, globalTid=process | 5, correlationId=1, nameId=2)],
        "CUPTI_ACTIVITY_KIND_MEMCPY": [dict(copy, copyKind=1), dict(copy, copyKind=11)],
        "NVTX_EVENTS": [dict(start=5, end=95, eventType=59, text="step", globalTid=process | 5)],
        "CUPTI_ACTIVITY_KIND_KERNEL": [
            cupti_kernel(number, 1000 * number, 1000 * number + 250, globalPid=process, demangledName=1)
            for number in range(1, launches + 1)],
    }


def nsys_events(launches=2):
    """What nsys_tables holds, as events of a report."""
    process = 1 << 48 | 77 << 24

    def on_gpu(kind, start, end, correlation, detail):
        return message((1, kind), (107, message((1, start), (2, end), (3, correlation), (4, 0), (5, 1), (6, 7),
                                                (8, process), detail)))
    kernel = message((1, 1), (10, 8), (11, 1), (12, 1), (13, 64), (14, 1), (15, 1), (21, 20))
    return [
        *(message((1, 48), (108, message((1, 10), (2, 40), (3, 1), (6, kind), (7, 2), (13, process | 5))))
          for kind in (0, 27)),
        *(on_gpu(80, 50, 90, 0, (102, message((1, 4096), (2, kind), (4, 1), (5, 2)))) for kind in (1, 11)),
        message((1, 59), (102, message((1, 59), (2, 5), (10, 95), (7, "step"), (9, process | 5)))),
        *(on_gpu(79, 1000 * number, 1000 * number + 250, number, (101, kernel)) for number in range(1, launches + 1)),
    ]


def nsys_report(*batches, variables=(), arguments=(), is_new=False):
    def plain(data):
        return varint(len(data)) + data

    def packed(data):
        data = plain(data)
        extra = len(data) - 15
        block = b"\xf0" + b"\xff" * (extra // 255) + bytes([extra % 255]) + data  # LZ4, all in literals.
        return varint(len(block)) + varint(len(data)) + block
    environment = [(30, message((1, name), (2, value))) for name, value in (("TOKEN", "secret"), *variables)]
    offsets = [(1, message((1, old), (2, new), (5, str(offset))))
               for old, new, offset in ((7, 1, -600), (1, 3, 2**64 - 400), (3, 9, 2**64 - 2 * 10**18 + 1000))]
    program = message((10, "./app\0"), *((11, word) for word in arguments), *environment)
    session = message((2, message((9, "node"), (26, program))), (17, 600), (16, b"" if is_new else message(*offsets)))
    readings = message((2, message((1, message((3, message((1, message((1, 2 * 10**18 - 100), (2, 500))))))))))
    events = plain(session) + plain(message((9, "lz4")))
    events += b"".join(packed(message(*((1, event) for event in batch))) for batch in batches or [nsys_events()])
    strings = ["TOKEN=secret", "void ns::scan<int>(int *)", "cudaLaunchKernel_v7000", "worker"]
    gpus = message((7, message((1, 0), (2, "Unused"))), (7, message((1, 3), (2, "Tesla T4"))),
                   (9, message((1, 3), (2, 0), (3, 77))))
    tail = packed(message(*((1, text) for text in strings)))
    tail += plain(message((1, message((2, 3), (4, 1 << 48 | 77 << 24 | 5))))) + plain(message((1, message((2, gpus)))))
    sections = {"Raw Sampling Data": b"QDTEXT00" + events + tail, "Time Conversion Data": readings if is_new else b"",
                "Sampling Data Offsets": message((1, "lz4"), (2, len(events)))}
    data, contents = b"NVIDIA Tegra Profiler Report 1.", b""
    for name, section in sections.items():
        contents += message((1, message((1, name), (2, len(data)), (3, len(section)))))
        data += section
    return data + contents + struct.pack("<Q", len(data)) + b"U3w[END]"


def zstd(data):
    """A frame for each 1,000 bytes, stored as they are."""
    parts = [data[start:start + 1000] for start in range(0, len(data), 1000)]
    return b"".join(b"\x28\xb5\x2f\xfd\0\0" + (len(part) << 3 | 1).to_bytes(3, "little") + part for part in parts)


def pytorch_kernel(name, start, duration, correlation=0, grid=4, stream=7):
    return dict(ph="X", cat="kernel", name=name, pid=0, tid=stream, ts=start, dur=duration,
                args={"device": 0, "stream": stream, "correlation": correlation, "grid": [grid, 1, 1],
                      "block": [32, 1, 1]})


def pytorch_trace(kernels=None, rank=0):
    events = [
        dict(ph="X", cat="cuda_runtime", name="cudaLaunchKernel", pid=77, tid=5, ts=10, dur=3, args={"correlation": 1}),
        dict(ph="X", cat="user_annotation", name="step", pid=77, tid=5, ts=9, dur=30,
             args={"Input Dims": [[2, 3], []]}),
        dict(ph="X", cat="gpu_memcpy", name="Memcpy HtoD (Pinned -> Device)", ts=11, dur=2, args={"bytes": 4096}),
    ]
    if kernels is None:
        kernels = [pytorch_kernel("void at::(anonymous namespace)::add<f<int>>(int)", 20, 4.928, 2),
                   pytorch_kernel("triton_fused", 21, 2, 1, stream=8)]
    return json.dumps({"distributedInfo": {"rank": rank}, "host_name": f"node{rank}", "traceEvents": events + kernels,
                       "deviceProperties": [{"id": 0, "name": "A100", "computeMajor": 8, "computeMinor": 0}]})


SAMPLES = {
    "ncu_report": ncu_report,
    "ncu_csv": lambda: as_ncu_writes(DETAILS).encode(),
    "nvprof": lambda: database(nvprof_tables()),
    "nsys": lambda: database(nsys_tables()),
    "ncu_text": lambda: (logs.NCU_TEXT + logs.NCU_OLD_TEXT + logs.NCU_SUMMARY).encode(),
    "nvprof_log": lambda: (logs.NVPROF_SUMMARY + logs.NVPROF_TRACE + logs.NVPROF_CSV + logs.NVPROF_METRICS).encode(),
    "nsys_report": nsys_report,
    "pytorch": lambda: pytorch_trace().encode(),
    "zstd": lambda: zstd(ncu_report(with_code=False)),
}

if __name__ == "__main__":
    Path(sys.argv[2], "sample").write_bytes(SAMPLES[sys.argv[1]]())
