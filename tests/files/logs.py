"""What ncu and nvprof print, with made-up figures."""

NCU_TEXT = """\
[INFO] step 1, Device 0 is ready
==PROF== Disconnected from process 77
[77] app@127.0.0.1
  void ns::scan<float, (int)4>(float *, int) (64, 2, 1)x(128, 1, 1), Context 1, Stream 7, Device 0, CC 8.6
    Section: GPU Speed Of Light Throughput
    ----------------------- ----------- ------------
    Metric Name             Metric Unit Metric Value
    ----------------------- ----------- ------------
    Elapsed Cycles                cycle       15,606
    Memory Throughput                 %        91.50
    DRAM Throughput                   %        91.50
    Duration                         us        14.46
    Compute (SM) Throughput           %        12.00
    ----------------------- ----------- ------------

    OPT   Duration 99 is part of a sentence.

    Table Name : Warp State (All Cycles)
    --------------------- ----------- ------------
    Metric Name           Metric Unit Metric Value
    --------------------- ----------- ------------
    Stall Long Scoreboard        inst         6.50
    --------------------- ----------- ------------
"""

NCU_OLD_TEXT = """\
[78] app@127.0.0.1
  fill(float*), 2021-Mar-03 12:00:00, Context 1, Stream 7
    Section: Command line profiler metrics
    ------------------------------ --------------- ---------------
    gpu__time_duration.sum                 msecond            1,25
    l1tex__t_sectors_pipe_lsu_mem_          sector          65.536
    global_op_ld.sum
    ------------------------------ --------------- ---------------
"""

NCU_SUMMARY = """\
[79] app@127.0.0.1
  fill(float *) (8, 1, 1)x(64, 1, 1), Device 0, CC 8.6, Invocations 5
    Section: GPU Speed Of Light Throughput
    ----------- ----------- ------- ------- -------
    Metric Name Metric Unit Minimum Maximum Average
    ----------- ----------- ------- ------- -------
    Duration             us    2.00    9.00    4.00
    ----------- ----------- ------- ------- -------
"""

NVPROF_SUMMARY = """\
==77== NVPROF is profiling process 77, command: ./app --token secret
==77== Profiling application: ./app --token secret
==77== Profiling result:
            Type  Time(%)      Time     Calls       Avg       Min       Max  Name
 GPU activities:   80.00%  1.0001ms         7  142.87us  100.00us  300.00us  void scan<int=4>(float*, int)
                   20.00%  250.00us         2  125.00us  100.00us  150.00us  [CUDA memcpy HtoD]
      API calls:  100.00%  1.50000s         3  500.00ms     900ns  1.49000s  cudaMalloc

==77== NVTX result:
==77==       Range "step"
            Type  Time(%)      Time     Calls       Avg       Min       Max  Name
          Range:  100.00%  2.0000ms         1  2.0000ms  2.0000ms  2.0000ms  step
 GPU activities:  100.00%  1.0001ms         7  142.87us  100.00us  300.00us  void scan<int=4>(float*, int)
"""

NVPROF_TRACE = """\
==77== Profiling result:
   Start  Duration  Grid Size  Block Size  Regs*    SSMem*  DSMem*      Size         Device  Context  Stream  Name
133.81ms  62.624us          -           -      -         -       -  4.0000KB  Tesla K80 (1)        1       7  \
[CUDA memcpy HtoD]
134.40ms  4.3000ms  (20 10 1)   (32 32 1)     29  8.0000KB      0B         -  Tesla K80 (1)        1       7  \
void scan<int=4>(float*, int) [94]

Regs: Number of registers used per CUDA thread.
"""

NVPROF_CSV = """\
==78== Profiling result:
"Start","Duration","Grid X","Grid Y","Grid Z","Block X","Block Y","Block Z","Size","Device","Context","Stream","Name"
s,us,,,,,,,MB,,,,
0.133810,62.624000,,,,,,,0.003906,"Tesla K80 (1)","1","7","[CUDA memcpy HtoD]"
0.134400,4300.000000,20,10,1,32,32,1,,"Tesla K80 (1)","1","7","void scan<int=4>(float*, int) [94]"
"""

NVPROF_METRICS = """\
==79== Profiling result:
==79== Metric result:
Invocations          Metric Name             Metric Description         Min         Max         Avg
Device "Tesla K80 (0)"
    Kernel: fill(float*)
          3   achieved_occupancy             Achieved Occupancy    0.200000    0.300000    0.250000
          3  dram_read_throughput  Device Memory Read Throughput  1.0000GB/s  3.0000GB/s  2.0000GB/s
          3     dram_utilization      Device Memory Utilization     Low (1)     Mid (4)     Low (2)
"""
