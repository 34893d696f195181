// Each GPU's time in collectives, and who waits for whom.
import { Bar } from '../../components/bars';
import { Link, When } from '../../components/basics';
import { Figure, Moment } from '../../components/figure';
import { type Column, PagedTable } from '../../components/table';
import { useResource } from '../../data/hooks';
import { type CollectiveWait, Kind, type Ranks, type RankTimes } from '../../data/timeline_types';
import type { Origin } from '../../data/types';
import { capitalised, timeText, withCommas } from '../../format';
import type { ListProps } from './lists';

export function RankTable({ ranks, origin }: { ranks: Ranks; origin: Origin }) {
  const time = (value: number) => <Figure of={{ value, origin }} unit="ns" />;
  const columns: Column<RankTimes>[] = [
    { title: 'GPU', kind: 'name', cell: (rank) => capitalised(rank.label) },
    { title: 'Collectives', cell: (rank) => withCommas(rank.collectives) },
    { title: 'Their time', tip: 'In which at least one ran.', cell: (rank) => time(rank.overlapped + rank.exposed) },
    {
      title: 'While computing',
      tip: 'The share of that time in which another kernel ran too, so that it cost little.',
      cell: ({ overlapped, exposed }) => {
        const share = { value: (100 * overlapped) / (overlapped + exposed || 1), origin };
        return (
          <span class="meter">
            <Figure of={share} unit="percent" />
            <Bar of={share} most={100} tone="compute" />
          </span>
        );
      },
    },
    { title: 'Waited', tip: 'Within collectives, for the last GPU to start.', cell: (rank) => time(rank.waited) },
    { title: 'Came last', cell: (rank) => withCommas(rank.times_last) },
    {
      title: 'Kept waiting',
      tip: 'How long each of the others waited for it, on average.',
      cell: (rank) => time(rank.awaited),
    },
  ];
  if (ranks.note_on_clocks) {
    columns.push({
      title: 'Clock moved by',
      tip: ranks.note_on_clocks,
      cell: ({ clock_offset: offset }) => (offset ? (offset > 0 ? '+' : '−') + timeText(Math.abs(offset)) : '–'),
    });
  }
  return <PagedTable columns={columns} rows={ranks.rows} size={8} />;
}

export function RankWaits({ navigation, origin }: ListProps) {
  const columns: Column<CollectiveWait>[] = [
    {
      title: 'Longest waits',
      kind: 'name',
      cell: (wait) => <Link to={navigation.toStretch(wait, { kind: Kind.Launch, id: wait.launch })}>{wait.name}</Link>,
    },
    { title: 'Who', kind: 'text', cell: ({ first, last }) => `${capitalised(first)} waited for ${last}` },
    { title: 'Start', cell: (wait) => <Moment time={wait.start} origin={origin} scale={navigation.span.to} /> },
    { title: 'Wait', cell: (wait) => <Figure of={{ value: wait.end - wait.start, origin }} unit="ns" /> },
  ];
  return (
    <When loaded={useResource<Ranks>('0/ranks')}>
      {(ranks) => (
        <>
          <p class="count">
            <b>{ranks.verdict}</b> {ranks.note_on_clocks}
          </p>
          <RankTable ranks={ranks} origin={origin} />
          {ranks.waits.length > 0 && <PagedTable columns={columns} rows={ranks.waits} size={10} />}
        </>
      )}
    </When>
  );
}
