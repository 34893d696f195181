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
    ['sm__cycles_elapsed.avg.per_second', 'hz', 1_410_000_000],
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

export const addKernel = (type: string) =>
  `void at::native::elementwise_kernel<128, at::native::Apply<${'Wrapper<'.repeat(9)}at::native::AddFunctor<${type}>${'>'.repeat(9)}, float, double>>(int)`;

/**
 * One rank of a job of two, in microseconds. After a warm-up and a second's pause come ten steps of 1000 each:
 * a product, an addition and a collective. Rank 1's product takes 300 longer, so rank 0 waits that long in the
 * collective, and rank 1's clock is 5 s ahead. Before step 7 the host spends 2000 in cudaMalloc.
 */
export function rankTrace(rank: number): string {
  const zero = 1_700_000_000_000_000 + rank * 5_000_000;
  const traceEvents: object[] = [{ ph: 'M', name: 'thread_name', pid: 5, tid: 6, args: { name: 'trainer' } }];
  const host = (cat: string, name: string, at: number, dur: number, args = {}) =>
    traceEvents.push({ ph: 'X', cat, name, pid: 5, tid: 6, ts: zero + at, dur, args });
  const work = (cat: string, name: string, called: number, at: number, dur: number, stream = 7) => {
    const correlation = traceEvents.length;
    host('cuda_runtime', cat === 'kernel' ? 'cudaLaunchKernel' : 'cudaMemcpyAsync', called, 4, { correlation });
    const args = { correlation, device: 0, stream, grid: [64, 1, 1], block: [128, 1, 1], bytes: 4096 };
    traceEvents.push({ ph: 'X', cat, name, pid: 0, tid: stream, ts: zero + at, dur, args });
  };
  work('gpu_memcpy', 'Memcpy HtoD (Pageable -> Device)', 0, 10, 40);
  work('gpu_memcpy', 'Memcpy DtoD (Device -> Device)', 50, 60, 20);
  work('kernel', 'warm_up', 80, 90, 10);
  for (let step = 0; step < 10; ++step) {
    const at = 1_000_000 + 1000 * step + (step >= 7 ? 2000 : 0);
    const [product, lead] = [400 + 300 * rank + (step === 4 ? 50 : 0), step === 7 ? 2000 : 0];
    host('user_annotation', `step ${step}`, at - lead, 990 + lead);
    host('user_annotation', 'forward', at + 1, 20);
    if (lead) host('cuda_runtime', 'cudaMalloc', at - 1990, 1980);
    work('kernel', 'product', at + 2, at + 10, product);
    work('kernel', addKernel(step % 2 ? 'double' : 'float'), at + 30, at + 10 + product, 100);
    work('kernel', 'ncclDevKernel_AllReduce_Sum_f32_RING_LL', at + 40, at + 10 + product, 900 + step - product, 9);
  }
  const deviceProperties = [
    { id: 0, name: 'Tesla T4', computeMajor: 7, computeMinor: 5, numSms: 40, maxThreadsPerMultiprocessor: 1024 },
  ].map((device) => ({
    ...device,
    regsPerMultiprocessor: 65536,
    sharedMemPerMultiprocessor: 65536,
    sharedMemPerBlockOptin: 65536,
  }));
  return JSON.stringify({ schemaVersion: 1, distributedInfo: { rank }, deviceProperties, traceEvents });
}
