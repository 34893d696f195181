import { Card, Link } from '../../components/basics';
import { Figure } from '../../components/figure';
import { type Column, RemoteTable } from '../../components/table';
import { useResource } from '../../data/hooks';
import { Kind } from '../../data/timeline_types';
import type { Activity, Page } from '../../data/types';
import { bytesText, counted, withCommas } from '../../format';
import { adjust, type Changes, usePageNumber, usePageState } from '../../state';
import { toEvent } from '../timeline/navigation';

const kinds = [
  { id: 'transfer', kind: Kind.Transfer, title: 'Copies', movesData: true },
  { id: 'api_call', kind: Kind.Call, title: 'API calls', movesData: false },
  { id: 'nvtx_range', kind: Kind.Range, title: 'Ranges', movesData: false },
  { id: 'unified_memory', kind: Kind.UnifiedMemory, title: 'Unified memory', movesData: true },
];

/** Lists the events of a name, and zooms to the longest. A name that was cut short is only a part of theirs. */
const toLongest = (kind: Kind, name: string): Changes => ({
  ...toEvent('longest'),
  find: name.endsWith('…') ? name.slice(0, -1) : name && `"${name}"`,
  kind,
  panel: undefined,
  order: undefined,
});

function columnsFor({ kind, movesData }: (typeof kinds)[number]): Column<Activity>[] {
  const time = (value: number, { origin }: Activity) => <Figure of={{ value, origin }} unit="ns" />;
  const nameOf = ({ name }: Activity) => (movesData ? name.replaceAll('_', ' ').replace(/^set$/, 'memset') : name);
  const columns: Column<Activity>[] = [
    {
      title: 'Name',
      kind: 'name',
      cell: (row) => <Link to={toLongest(kind, nameOf(row))}>{nameOf(row)}</Link>,
    },
    { title: 'Count', cell: (row) => withCommas(row.count) },
    { title: 'Time', cell: (row) => time(row.total_ns, row) },
    { title: 'Mean', cell: (row) => time(row.total_ns / row.count, row) },
    { title: 'Longest', cell: (row) => time(row.longest_ns, row) },
  ];
  if (!movesData) return columns;
  return columns.concat(
    {
      title: 'Amount',
      cell: ({ bytes = 0, faults }) => (faults ? counted(faults, 'fault') : bytesText(bytes)),
    },
    {
      title: 'Rate',
      cell: ({ bytes, total_ns: time, origin }) => (
        <Figure of={bytes && time ? { value: (1e9 * bytes) / time, origin } : undefined} unit="bytes/s" />
      ),
    },
  );
}

export function Activities() {
  const { activity } = usePageState();
  const [page, setPage] = usePageNumber('activities');
  const totals = kinds.map(({ id }) => useResource<Page<Activity>>(`0/activities/${id}/0`).data?.total);
  const present = totals.includes(undefined) ? [] : kinds.filter((_, index) => totals[index]);
  const shown = present.find(({ id }) => id === activity) ?? present[0];
  if (!shown) return null;
  const tabs = present.map(({ id, title }) => (
    <button key={id} aria-pressed={id === shown.id} onClick={() => adjust({ activity: id, activities: undefined })}>
      {title}
    </button>
  ));
  return (
    <Card title="Around the kernels" wide tools={<div class="segments">{tabs}</div>}>
      <RemoteTable
        key={shown.id}
        list={`0/activities/${shown.id}`}
        size={10}
        columns={columnsFor(shown)}
        page={page}
        onPage={setPage}
      />
    </Card>
  );
}
