import { useMemo, useState } from 'preact/hooks';
import { Card, Empty, Search, When } from '../../components/basics';
import { Change, changeText, Figure } from '../../components/figure';
import { type Column, PagedTable, sorted } from '../../components/table';
import { useWholeList } from '../../data/hooks';
import { explanation, fullLabel, placeInCatalogue } from '../../data/metrics';
import type { RawMetric } from '../../data/types';
import { adjust, usePageState } from '../../state';
import type { Pair } from './figures';

interface Row {
  metric: RawMetric;
  base: RawMetric | undefined;
  label: string;
}

const unitOf = ({ metric }: Row) => metric.unit;

/** A change to or from zero counts as a large one, though not as infinite. */
function distance({ metric, base }: Row): number | undefined {
  if (!base) return undefined;
  if (metric.unit === 'percent') return Math.abs(metric.value - base.value) / 25;
  return Math.min(3, Math.abs(Math.log(Math.abs(metric.value / base.value))) || 0);
}

const ownColumns: Column<Row>[] = [
  {
    title: 'Metric',
    kind: 'name',
    cell: ({ metric: { name }, label }) => (
      <span data-tip={explanation(name)} tabIndex={0}>
        <span class="metric-label">{label}</span>
        <code>{name}</code>
      </span>
    ),
    sortKey: ({ metric }) => metric.name,
  },
  {
    title: 'Value',
    cell: (row) => <Figure of={row.metric} unit={unitOf(row)} />,
    sortKey: ({ metric }) => metric.value,
  },
];

const baselineColumns: Column<Row>[] = [
  { title: 'Baseline', cell: (row) => <Figure of={row.base} unit={unitOf(row)} />, sortKey: ({ base }) => base?.value },
  { title: 'Change', cell: (row) => <Change now={row.metric} base={row.base} unit={unitOf(row)} />, sortKey: distance },
];

export function MetricTable({
  launch,
  base,
  baseReport,
  onlyChanges,
}: Pair & { baseReport: number; onlyChanges?: boolean }) {
  const { metric: search = '' } = usePageState();
  const [sort, setSort] = useState(onlyChanges ? '-Change' : '');
  const ours = useWholeList<RawMetric>(`0/metrics/${launch.id}`);
  const theirs = useWholeList<RawMetric>(base && `${baseReport}/metrics/${base.id}`);
  const all = useMemo(() => {
    const before = new Map(theirs.data?.rows.map((metric) => [metric.name, metric]));
    const rows = (ours.data?.rows ?? []).map((metric) => ({
      metric,
      base: before.get(metric.name),
      label: fullLabel(metric.name),
    }));
    rows.sort((left, right) => placeInCatalogue(left.metric.name) - placeInCatalogue(right.metric.name));
    return rows.filter((row) => !onlyChanges || (row.base && changeText(row.metric, row.base, unitOf(row)) !== 'same'));
  }, [ours.data, theirs.data, onlyChanges]);
  const columns = base ? [...ownColumns, ...baselineColumns] : ownColumns;
  const words = search.toLowerCase().split(/\s+/);
  const rows = all.filter(({ metric, label }) =>
    words.every((word) => `${label} ${metric.name}`.toLowerCase().includes(word)),
  );
  return (
    <Card
      title={onlyChanges ? 'Metrics that changed' : 'All metrics'}
      wide
      tools={<Search label="Search metrics" text={search} onChange={(text) => adjust({ metric: text })} />}
    >
      <When loaded={ours}>
        {() =>
          rows.length === 0 ? (
            <Empty>{search ? 'No metric matches.' : 'None.'}</Empty>
          ) : (
            <PagedTable
              key={search + sort}
              columns={columns}
              rows={sorted(rows, columns, sort)}
              size={15}
              sort={sort}
              onSort={setSort}
            />
          )
        }
      </When>
    </Card>
  );
}
