// Files as other profilers write them, made up for these tests.

// Without spaces, or all but its last word would be taken for a return type.
export const hostileName = `</script><img/src="x"/onerror="document.title='taken'">';DROP/**/TABLE/**/launch;$&%s`;

/** A PyTorch trace. Launch N, counted from 0, is of the hostile kernel if N is 2 more than a multiple of 3. */
export function pytorchTrace(launches: number, otherKernels = 40): string {
  const start = 1_700_000_000_000_000;
  const traceEvents: object[] = [
    { ph: 'X', cat: 'user_annotation', name: hostileName, pid: 5, tid: 6, ts: start, dur: 100 * launches },
  ];
  for (let index = 0; index < launches; ++index) {
    const isHostile = index % 3 === 2;
    const ts = start + 100 * index;
    const correlation = index + 1;
    const name = isHostile ? hostileName : `kernel_${String(index % otherKernels).padStart(2, '0')}`;
    const args = {
      correlation,
      device: 0,
      stream: 7,
      grid: [64, 1, 1],
      block: [128, 1, 1],
      'registers per thread': 32,
    };
    traceEvents.push(
      { ph: 'X', cat: 'cuda_runtime', name: 'cudaLaunchKernel', pid: 5, tid: 6, ts, dur: 8, args: { correlation } },
      {
        ph: 'X',
        cat: 'kernel',
        name,
        pid: 0,
        tid: 7,
        ts: ts + 10,
        dur: isHostile ? 80 : 10 + (index % otherKernels),
        args,
      },
    );
  }
  const deviceProperties = [{ id: 0, name: 'NVIDIA A100 <b>', computeMajor: 8, computeMinor: 0, numSms: 108 }];
  return JSON.stringify({ schemaVersion: 1, deviceProperties, traceEvents });
}

/** One launch of the hostile kernel, as `ncu --csv` prints it. */
export function ncuCsv(nanoseconds: number, dramPercent: number): string {
  const ofPeak = '.avg.pct_of_peak_sustained_elapsed';
  const stall = (reason: string) => `smsp__average_warps_issue_stalled_${reason}_per_issue_active.ratio`;
  const metrics = [
    ['gpu__time_duration.sum', 'ns', nanoseconds],
    [`sm__throughput${ofPeak}`, '%', 12],
    [`gpu__compute_memory_throughput${ofPeak}`, '%', dramPercent],
    [`dram__throughput${ofPeak}`, '%', dramPercent],
    ['dram__bytes_read.sum', 'byte', 3 << 20],
    [stall('long_scoreboard'), 'inst', 31.5],
    [stall('barrier'), 'inst', 2.25],
    ['lts__t_requests_srcunit_tex.max', 'request', 77],
  ];
  const launch = [
    0,
    41,
    'app',
    'node',
    hostileName,
    1,
    7,
    '(256, 1, 1)',
    '(4096, 1, 1)',
    0,
    '8.6',
    'Command line profiler metrics',
  ];
  const heading =
    'ID,Process ID,Process Name,Host Name,Kernel Name,Context,Stream,Block Size,Grid Size,Device,CC,Section Name,Metric Name,Metric Unit,Metric Value';
  const rows = [heading.split(','), ...metrics.map((metric) => [...launch, ...metric])];
  return rows.map((row) => row.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join(',') + '\n').join('');
}
