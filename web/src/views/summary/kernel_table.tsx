import { useMemo } from 'preact/hooks';
import { Bar, type Tone } from '../../components/bars';
import { Card, Empty, Link, Search, When } from '../../components/basics';
import { Figure, OrderTag } from '../../components/figure';
import { type Column, PagedTable, sorted } from '../../components/table';
import { useWholeList } from '../../data/hooks';
import * as names from '../../data/metric_names';
import { metricInfo } from '../../data/metrics';
import type { Kernel, Report, Value } from '../../data/types';
import { weakest, withCommas } from '../../format';
import { adjust, toLaunch, usePageNumber, usePageState } from '../../state';

const kernelsInPage = 15;

export function shareOf({ time }: Kernel, { kernel_time }: Report): Value | undefined {
  if (!time || !kernel_time?.value) return undefined;
  return { value: (100 * time.value) / kernel_time.value, origin: weakest(time.origin, kernel_time.origin) };
}

function percentColumn(
  title: string,
  tip: string,
  tone: Tone,
  of: (kernel: Kernel) => Value | undefined,
): Column<Kernel> {
  const cell = (kernel: Kernel) => (
    <span class="meter">
      <Figure of={of(kernel)} unit="percent" />
      <Bar of={of(kernel)} most={100} tone={tone} />
    </span>
  );
  return { title, tip, cell, sortKey: (kernel) => of(kernel)?.value };
}

function columnsFor(report: Report, kernels: Kernel[]): Column<Kernel>[] {
  const columns: Column<Kernel>[] = [
    {
      title: 'Kernel',
      kind: 'name',
      cell: ({ launch, label, signature, time }) => (
        <>
          <Link to={{ ...toLaunch(launch), view: 'kernel' }} data-tip={`${label}\n\n${signature}`}>
            {label}
          </Link>{' '}
          <OrderTag of={time} />
        </>
      ),
      sortKey: (kernel) => kernel.label.toLowerCase(),
    },
    { title: 'Launches', cell: (kernel) => withCommas(kernel.launches), sortKey: (kernel) => kernel.launches },
    { title: 'Time', cell: (kernel) => <Figure of={kernel.time} unit="ns" />, sortKey: (kernel) => kernel.time?.value },
    percentColumn('Share', 'Of the time of all kernels.', 'plain', (kernel) => shareOf(kernel, report)),
    { title: 'Mean', cell: (kernel) => <Figure of={kernel.mean} unit="ns" />, sortKey: (kernel) => kernel.mean?.value },
  ];
  if (kernels.some((kernel) => kernel.occupancy)) {
    columns.push({
      title: 'Occupancy',
      tip: metricInfo(names.theoreticalOccupancy).meaning,
      cell: (kernel) => <Figure of={kernel.occupancy} unit="percent" />,
      sortKey: (kernel) => kernel.occupancy?.value,
    });
  }
  if (!kernels.some((kernel) => kernel.verdict)) return columns;
  return columns.concat(
    percentColumn('Compute', metricInfo(names.computeThroughput).meaning, 'compute', (kernel) => kernel.compute),
    percentColumn('Memory', metricInfo(names.memoryThroughput).meaning, 'memory', (kernel) => kernel.memory),
    {
      title: 'Limited by',
      kind: 'text',
      cell: ({ verdict, library_call }) =>
        verdict?.limit ?? <span class="faint">{library_call ? 'library call' : 'too few counters'}</span>,
      sortKey: (kernel) => kernel.verdict?.limit,
    },
  );
}

export function KernelTable({ report }: { report: Report }) {
  const { search = '', sort = '-Time' } = usePageState();
  const [page, setPage] = usePageNumber('page');
  const list = useWholeList<Kernel>('0/kernels');
  const { rows: all = [], total = 0 } = list.data ?? {};
  const columns = useMemo(() => columnsFor(report, all), [report, all]);
  const rows = useMemo(() => {
    const text = search.toLowerCase();
    const matches = ({ label, signature }: Kernel) =>
      label.toLowerCase().includes(text) || signature.toLowerCase().includes(text);
    return sorted(text ? all.filter(matches) : all, columns, sort);
  }, [all, columns, search, sort]);
  const replayNote =
    all.some((kernel) => kernel.is_replayed) && 'Times include launches that ran alone while counters were read.';
  return (
    <Card
      title="Kernels"
      wide
      summary={all.length < total ? `Reading ${withCommas(all.length)} of ${withCommas(total)}…` : replayNote}
      tools={
        <Search label="Search kernels" text={search} onChange={(text) => adjust({ search: text, page: undefined })} />
      }
    >
      <When loaded={list}>
        {() =>
          rows.length === 0 ? (
            <Empty>No kernel matches.</Empty>
          ) : (
            <PagedTable
              columns={columns}
              rows={rows}
              size={kernelsInPage}
              sort={sort}
              onSort={(next) => adjust({ sort: next, page: undefined })}
              page={page}
              onPage={setPage}
            />
          )
        }
      </When>
    </Card>
  );
}
