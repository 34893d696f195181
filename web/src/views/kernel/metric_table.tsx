import { useMemo, useState } from 'preact/hooks';
import { Card, Empty, Search, When } from '../../components/basics';
import { Change, Figure } from '../../components/figure';
import { type Column, PagedTable, sorted } from '../../components/table';
import type { LaunchPair, MetricDifference } from '../../data/diff_types';
import { useWholeList } from '../../data/hooks';
import { explanation, fullLabel, placeInCatalogue } from '../../data/metrics';
import type { RawMetric, Value } from '../../data/types';
import { adjust, usePageState } from '../../state';
import type { Compared } from './figures';

interface Row {
  metric: RawMetric;
  base: Value | undefined;
  total?: boolean;
  label: string;
}

const unitOf = ({ metric: { name, unit } }: Row) =>
  unit === 'percent' ? 'exact percent' : /cycles.*per_second$/.test(name) ? 'Hz' : unit;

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
  {
    title: 'Change',
    cell: (row) => <Change now={row.metric} base={row.base} unit={row.metric.unit} />,
    sortKey: distance,
  },
];

/** With `changesOf`, the metrics that the analysis found to have changed, if it can be asked. */
export function MetricTable({
  launch,
  base,
  baseReport,
  changesOf,
}: Compared & { baseReport: number; changesOf?: LaunchPair | null }) {
  const { metric: search = '' } = usePageState();
  const [sort, setSort] = useState('');
  const changes = useWholeList<MetricDifference>(
    changesOf ? `0/changes/${changesOf.b.launch}/${baseReport}/${changesOf.a.launch}` : undefined,
  );
  const onlyChanges = !!changesOf && !changes.error;
  const ours = useWholeList<RawMetric>(onlyChanges ? undefined : `0/metrics/${launch.id}`);
  const theirs = useWholeList<RawMetric>(base && !onlyChanges ? `${baseReport}/metrics/${base.id}` : undefined);
  const all = useMemo(() => {
    const before = new Map(theirs.data?.rows.map((metric) => [metric.name, metric]));
    const rows: Omit<Row, 'label'>[] =
      changes.data?.rows.map(({ name, unit, a, b, total }) => ({ metric: { ...b, name, unit }, base: a, total })) ??
      (ours.data?.rows ?? [])
        .map((metric) => ({ metric, base: before.get(metric.name) }))
        .sort((left, right) => placeInCatalogue(left.metric.name) - placeInCatalogue(right.metric.name));
    return rows.map((row) => ({ ...row, label: fullLabel(row.metric.name) + (row.total ? ', in all' : '') }));
  }, [ours.data, theirs.data, changes.data]);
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
      <When<unknown> loaded={onlyChanges ? changes : ours}>
        {() =>
          rows.length === 0 ? (
            <Empty>
              {search
                ? 'No metric matches.'
                : onlyChanges
                  ? 'None that can be compared moved beyond its noise.'
                  : 'None.'}
            </Empty>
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
