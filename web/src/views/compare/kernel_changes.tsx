import { useMemo, useState } from 'preact/hooks';
import { Card, Link, When } from '../../components/basics';
import { Change, Figure } from '../../components/figure';
import { type Column, PagedTable, sorted } from '../../components/table';
import { useWholeList } from '../../data/hooks';
import { counterpartFinder } from '../../data/selection';
import type { Kernel } from '../../data/types';
import { withCommas } from '../../format';
import { toLaunch } from '../../state';

interface Row {
  now?: Kernel;
  before?: Kernel;
}

const beforeAndNow = (before?: string, now?: string) =>
  before && now && before !== now ? `${before} → ${now}` : (now ?? before ?? '–');

const columns: Column<Row>[] = [
  {
    title: 'Kernel',
    kind: 'name',
    cell: ({ now, before }) =>
      now ? (
        <Link to={{ ...toLaunch(now.launch), base: undefined }}>{beforeAndNow(before?.label, now.label)}</Link>
      ) : (
        before?.label
      ),
    sortKey: ({ now, before }) => (now ?? before)?.label,
  },
  {
    title: 'Launches',
    cell: ({ now, before }) => beforeAndNow(before && withCommas(before.launches), now && withCommas(now.launches)),
  },
  {
    title: 'Baseline',
    cell: ({ before }) => <Figure of={before?.time} unit="ns" />,
    sortKey: ({ before }) => before?.time?.value,
  },
  { title: 'Time', cell: ({ now }) => <Figure of={now?.time} unit="ns" />, sortKey: ({ now }) => now?.time?.value },
  {
    title: 'Change',
    cell: ({ now, before }) =>
      now && before ? (
        <Change now={now.time} base={before.time} unit="ns" />
      ) : (
        <span class="tag">{now ? 'new' : 'gone'}</span>
      ),
    sortKey: ({ now, before }) => Math.abs((now?.time?.value ?? 0) - (before?.time?.value ?? 0)),
  },
  {
    title: 'Limited by',
    kind: 'text',
    cell: ({ now, before }) => beforeAndNow(before?.verdict?.limit, now?.verdict?.limit),
  },
];

/** The kernels of the two reports, side by side. */
export function KernelChanges({ current }: { current: number }) {
  const [sort, setSort] = useState('-Change');
  const ours = useWholeList<Kernel>('0/kernels');
  const theirs = useWholeList<Kernel>('1/kernels');
  const rows = useMemo(() => {
    const counterpartOf = counterpartFinder(theirs.data?.rows ?? [], ours.data?.rows ?? []);
    const pairs: Row[] = (ours.data?.rows ?? []).map((now) => ({ now, before: counterpartOf(now) }));
    const paired = new Set(pairs.map(({ before }) => before));
    const gone = (theirs.data?.rows ?? []).filter((kernel) => !paired.has(kernel));
    return sorted<Row>([...pairs, ...gone.map((before) => ({ before }))], columns, sort);
  }, [ours.data, theirs.data, sort]);
  return (
    <Card title="Kernels of both reports" wide>
      <When loaded={theirs}>
        {() => (
          <PagedTable
            columns={columns}
            rows={rows}
            size={10}
            sort={sort}
            onSort={setSort}
            isCurrent={({ now }) => now?.id === current}
          />
        )}
      </When>
    </Card>
  );
}
