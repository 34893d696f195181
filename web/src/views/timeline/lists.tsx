import type { ComponentChildren } from 'preact';
import { Bar } from '../../components/bars';
import { Empty, Link, When } from '../../components/basics';
import { Figure, Moment } from '../../components/figure';
import { type Column, PagedTable } from '../../components/table';
import { useResource } from '../../data/hooks';
import { textPart } from '../../data/source';
import type { EventList, Gap, Gaps, ListedEvent, NameTotals, Totals, Track } from '../../data/timeline_types';
import type { Origin, Page } from '../../data/types';
import { capitalised, counted, withCommas } from '../../format';
import { adjust, usePageState } from '../../state';
import { kindNames } from './event_details';
import { keyText, type Navigation } from './navigation';
import { placeOf } from './rows';
import type { Span } from './span';

export interface ListProps {
  navigation: Navigation;
  chosen: Span | undefined;
  tracks: Track[];
  kind: string;
  search: string;
  origin: Origin;
}

// Laying out more at once would hold up the timeline.
export const rowsInPage = 25;

const spanPart = (span: Span | undefined) => (span ? `${span.from}/${span.to}` : 'all');
const placeIn = (tracks: Track[], id: number) => placeOf(tracks.find((track) => track.id === id));

function Count({
  of,
  noun,
  children,
}: {
  of: Page<unknown> & { is_partial?: boolean };
  noun: string;
  children?: ComponentChildren;
}) {
  return (
    <p class="count">
      {of.total > of.rows.length
        ? `The first ${of.rows.length} of ${counted(of.total, noun)}`
        : counted(of.total, noun)}
      . {children} {of.is_partial && <b>Others may have been left out of this file.</b>}
    </p>
  );
}

const kindColumns = <Row,>(kind: string, of: (row: Row) => ListedEvent): Column<Row>[] =>
  kind === 'all' ? [{ title: 'Kind', kind: 'text', cell: (row) => kindNames[of(row).kind] }] : [];

const sorts: Record<string, string> = {
  longest: '-Duration',
  shortest: 'Duration',
  earliest: 'Start',
  latest: '-Start',
};

export function EventTable({ navigation, chosen, tracks, kind, search, origin }: ListProps) {
  const state = usePageState();
  const order = state.order && state.order in sorts ? state.order : 'longest';
  const key = `0/listing/${spanPart(chosen)}/${kind}/${order}/${textPart(search)}`;
  const columns: Column<ListedEvent>[] = [
    { title: 'Event', kind: 'name', cell: (row) => <Link to={navigation.toEvent(row)}>{row.name}</Link> },
    ...kindColumns(kind, (row: ListedEvent) => row),
    { title: 'On', kind: 'text', cell: (row) => placeIn(tracks, row.track) },
    {
      title: 'Start',
      cell: (row) => <Moment time={row.start} origin={origin} scale={navigation.span.to} />,
      sortKey: (row) => row.start,
      isLeastFirst: true,
    },
    {
      title: 'Duration',
      cell: (row) => <Figure of={{ value: row.end - row.start, origin }} unit="ns" />,
      sortKey: (row) => row.end - row.start,
    },
  ];
  return (
    <When loaded={useResource<EventList>(key)}>
      {(list) => (
        <>
          <Count of={list} noun="event" />
          {list.total > 0 && (
            <PagedTable
              key={key}
              {...{ columns, rows: list.rows, size: rowsInPage, sort: sorts[order] }}
              onSort={(sort) => adjust({ order: Object.keys(sorts).find((name) => sorts[name] === sort) })}
              isCurrent={(row) => keyText(row) === state.event}
            />
          )}
        </>
      )}
    </When>
  );
}

const mostGpusInLine = 8;

export function TotalsTable({ navigation, chosen, tracks, kind, search, origin }: ListProps) {
  const key = `0/totals/${spanPart(chosen)}/${kind}/${textPart(search)}`;
  const { from, to } = chosen ?? { from: 0, to: navigation.end };
  const time = (value: number) => <Figure of={{ value, origin }} unit="ns" />;
  const share = (part: number) => ({ value: (100 * part) / (to - from || 1), origin });
  const columns: Column<NameTotals>[] = [
    {
      title: 'Name',
      kind: 'name',
      cell: ({ longest }) => <Link to={navigation.toEvent(longest)}>{longest.name}</Link>,
    },
    ...kindColumns(kind, (row: NameTotals) => row.longest),
    { title: 'Count', cell: (row) => withCommas(row.count) },
    { title: 'Time', tip: 'Of an event that crosses an edge, only the part inside.', cell: (row) => time(row.time) },
    {
      title: 'Share',
      tip: 'Of the time that is selected, or of the whole run. Events that run at once can pass 100 %.',
      cell: (row) => (
        <span class="meter">
          <Figure of={share(row.time)} unit="percent" />
          <Bar of={share(row.time)} most={100} tone="plain" />
        </span>
      ),
    },
    { title: 'Longest', cell: ({ longest }) => time(longest.end - longest.start) },
  ];
  return (
    <When loaded={useResource<Totals>(key)}>
      {(totals) => (
        <>
          <Count of={totals} noun="name">
            {counted(totals.count, 'event')}
            {/* Ranges and calls lie within each other, so a sum of all kinds would mean nothing. */}
            {kind !== 'all' && kind !== '3' && <>, {time(totals.time)} in all</>}.
            {totals.gpus.slice(0, mostGpusInLine).map(({ track, busy }) => (
              <span key={track} class="tag">
                {capitalised(placeIn(tracks, track))} busy <Figure of={share(busy)} unit="percent" />
              </span>
            ))}
          </Count>
          {totals.total > 0 && <PagedTable key={key} columns={columns} rows={totals.rows} size={rowsInPage} />}
        </>
      )}
    </When>
  );
}

export function GapTable({ navigation, chosen, tracks, origin }: ListProps) {
  const key = `0/gaps/${spanPart(chosen)}`;
  const columns: Column<Gap>[] = [
    {
      title: 'Idle for',
      kind: 'text',
      cell: (gap) => (
        <Link to={navigation.toStretch(gap, gap.call ?? gap.next)}>
          <Figure of={{ value: gap.end - gap.start, origin }} unit="ns" />
        </Link>
      ),
    },
    { title: 'On', kind: 'text', cell: (gap) => placeIn(tracks, gap.track) },
    { title: 'Start', cell: (gap) => <Moment time={gap.start} origin={origin} scale={navigation.span.to} /> },
    {
      title: 'The host',
      kind: 'name',
      tip: 'What the thread that started the next work was doing meanwhile.',
      cell: ({ host, range }) => (
        <span data-tip={capitalised(host) + (range ? `\nWithin ${range.name}` : '')}>
          {capitalised(host)}
          {range && (
            <>
              , within <Link to={navigation.toEvent(range)}>{range.name}</Link>
            </>
          )}
        </span>
      ),
    },
  ];
  return (
    <When loaded={useResource<Gaps>(key)}>
      {(gaps) =>
        gaps.total === 0 && !gaps.is_partial ? (
          <Empty>No GPU waits between two pieces of work here.</Empty>
        ) : (
          <>
            <Count of={gaps} noun="gap">
              The longest comes first. {gaps.note}
            </Count>
            <PagedTable key={key} columns={columns} rows={gaps.rows} size={rowsInPage} />
          </>
        )
      }
    </When>
  );
}
