import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { Command, Empty, Link, When } from '../../components/basics';
import { Figure, meaningOfOrderDependence } from '../../components/figure';
import { type Column, RemoteTable } from '../../components/table';
import { useLast, useWholeList } from '../../data/hooks';
import { duration } from '../../data/metric_names';
import { useLaunch } from '../../data/selection';
import type { Kernel, Launch, LaunchRow } from '../../data/types';
import { counted, shapeText } from '../../format';
import { type Changes, go, toLaunch, usePageState } from '../../state';

// A browser takes long to open a longer menu. The summary's table finds the rest.
const mostKernelsInMenu = 300;

export function WithLaunch({ children }: { children: (launch: Launch) => ComponentChildren }) {
  const { data, error } = useLaunch();
  // The last launch stays until the next has loaded, so that the menu which chose it keeps the keyboard's focus.
  return (
    <>
      <When loaded={{ data: useLast(data), error }}>
        {(launch) => (launch ? children(launch) : <Empty>This report has no launches.</Empty>)}
      </When>
      {data === undefined && !error && <span hidden aria-busy="true" />}
    </>
  );
}

interface PickerProps {
  label: string;
  report: number;
  launch: Launch | undefined;
  choose: (launch: number) => Changes;
}

/** Chooses a kernel, and then any of its launches. */
export function LaunchPicker({ label, report, launch, choose }: PickerProps) {
  const [isOpen, setOpen] = useState(false);
  const kernels = useWholeList<Kernel>(`${report}/kernels`).data?.rows ?? [];
  const listed = kernels.filter(({ id }, index) => index < mostKernelsInMenu || id === launch?.kernel_id);
  const count = kernels.find(({ id }) => id === launch?.kernel_id)?.launches ?? 1;
  // While the chosen launch loads, the menu must not fall back to the last one.
  const wanted = usePageState().launch;
  const shownKernel =
    (choose === toLaunch && kernels.find((kernel) => String(kernel.launch) === wanted)?.id) || launch?.kernel_id;
  const columns: Column<LaunchRow>[] = [
    { title: 'Launch', kind: 'text', cell: ({ id }) => <Link to={choose(id)}>Launch {id}</Link> },
    { title: 'Time', cell: ({ time }) => <Figure of={time} unit="ns" /> },
    { title: 'Grid', cell: ({ grid }) => (launch?.library_call ? '–' : shapeText(grid)) },
    { title: 'Block', cell: ({ block }) => (launch?.library_call ? '–' : shapeText(block)) },
    { title: 'Process', cell: ({ pid }) => pid },
    { title: 'Stream', cell: ({ stream }) => stream },
    { title: 'Counters', cell: ({ has_counters }) => (has_counters ? 'yes' : '–') },
  ];
  return (
    <div class="picker">
      <select
        aria-label={label}
        title={launch?.label}
        onChange={(event) => go(choose(Number(event.currentTarget.value)))}
      >
        {!launch && (
          <option selected disabled>
            Choose a kernel…
          </option>
        )}
        {listed.map((kernel) => (
          <option key={kernel.id} value={kernel.launch} selected={kernel.id === shownKernel}>
            {kernel.label}
          </option>
        ))}
        {listed.length < kernels.length && (
          <option disabled>{counted(kernels.length - listed.length, 'more kernel')} in the summary’s table</option>
        )}
      </select>
      {launch && count > 1 && (
        <button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {counted(count, 'launch', 'launches')} {isOpen ? '▴' : '▾'}
        </button>
      )}
      {launch && count > 1 && isOpen && (
        <div class="card launches">
          <RemoteTable
            key={launch.kernel_id}
            list={`${report}/launches/${launch.kernel_id}`}
            size={8}
            columns={columns}
            isCurrent={({ id }) => id === launch.id}
          />
        </div>
      )}
    </div>
  );
}

export function launchLine(launch: Launch): string {
  const shape =
    launch.grid?.[0] && launch.block
      ? `${shapeText(launch.grid)} ${shapeText(launch.grid) === '1' ? 'block' : 'blocks'} of ${shapeText(launch.block)} threads`
      : '';
  return [`Launch ${launch.id}`, shape, launch.device_name].filter(Boolean).join(' · ');
}

/** Collects all counters for the launch. */
export function LaunchCommand({ launch }: { launch: Launch }) {
  return (
    <>
      <Command text={launch.command} />
      {launch.command_note && <p class="faint">{launch.command_note}</p>}
    </>
  );
}

export function LibraryCallNotice() {
  return (
    <section class="notice" aria-label="Library call">
      <p>
        <b>This is a library call.</b> The simulator computes its result on the CPU, and estimates its time from the
        GPU’s peak rates. It has no grid, block, counters or source.
      </p>
    </section>
  );
}

export function OrderNotice({ launch }: { launch: Launch }) {
  if (!launch.metrics[duration]?.varies) return null;
  return (
    <section class="notice" aria-label="Order-dependent">
      <p>
        <b>This launch is order-dependent.</b> {meaningOfOrderDependence}
      </p>
    </section>
  );
}

export function BaselineWithoutCounters({ launch, base }: { launch: Launch; base: Launch }) {
  if (launch.counted_launch !== launch.id || base.counted_launch === base.id) return null;
  return (
    <section class="notice" aria-label="No counters in the baseline">
      <p>
        <b>The baseline has no counters,</b> so only its time and resources are compared.
      </p>
    </section>
  );
}

export function MissingCounters({ launch }: { launch: Launch }) {
  const { id, counted_launch: other } = launch;
  if (other === id) return null;
  if (launch.library_call) return <LibraryCallNotice />;
  return (
    <section class="notice" aria-label="No counters">
      <p>
        <b>This launch has no counters.</b>{' '}
        {other && (
          <>
            <Link to={{ ...toLaunch(other), view: 'kernel' }}>Launch {other}</Link> of the same kernel has.{' '}
          </>
        )}
        To collect them for this one:
      </p>
      <LaunchCommand launch={launch} />
    </section>
  );
}
