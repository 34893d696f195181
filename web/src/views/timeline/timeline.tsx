import { useEffect, useMemo, useState } from 'preact/hooks';
import { Empty, Link, When } from '../../components/basics';
import { Figure } from '../../components/figure';
import { useResource, useWholeList } from '../../data/hooks';
import { textPart } from '../../data/source';
import type { EventList, EventOutline, Track, TrackPage } from '../../data/timeline_types';
import type { Report } from '../../data/types';
import { counted } from '../../format';
import { useKeys } from '../../help';
import { adjust, listIn, usePageState } from '../../state';
import { TimelineCanvas } from './canvas';
import { EventDetails, useEvent } from './event_details';
import { choosing, chosenIn, keyText, Navigation, selecting } from './navigation';
import { Panel } from './panel';
import { layOut } from './rows';
import { useEventSearch } from './search';
import { around, panned, zoomed } from './span';

type Props = Pick<TrackPage, 'end' | 'work'> & { tracks: Track[]; report: Report };

/** A link may ask for the longest event that matches the search. */
function useLongestMatch(): boolean {
  const { event, find, kind = 'all' } = usePageState();
  const isAsked = event === 'longest';
  const list = useResource<EventList>(isAsked ? `0/listing/all/${kind}/longest/${textPart(find)}` : undefined);
  useEffect(() => {
    if (list.data ?? list.error) adjust(selecting(list.data?.rows[0]));
  }, [list.data, list.error]);
  return isAsked;
}

function Timeline({ tracks, end, work, report }: Props) {
  const state = usePageState();
  const origin = report.time_origin;
  const isSeeking = useLongestMatch();
  const event = useEvent(state.event);
  const selected = event.data;
  const rejections = useResource<EventOutline[]>('0/rejections').data ?? [];
  const whole = useMemo(() => ({ from: 0, to: Math.max(end * 1.005, 100) }), [end]);
  const first = selected ? around(whole, [selected], 6) : work ? around(whole, [work], 1.1) : whole;
  const navigation = new Navigation(end, whole, first);
  const { span } = navigation;
  const chosen = chosenIn(state);
  const rows = useMemo(
    () => layOut(tracks, listIn(state.fold), listIn(state.pin), selected),
    [tracks, state.fold, state.pin, selected],
  );
  const [isDrawn, setDrawn] = useState(false);
  const search = useEventSearch(navigation, selected);

  const zoom = (factor: number) => () => navigation.show(zoomed(whole, navigation.span, factor));
  const pan = (share: number) => () => navigation.show(panned(whole, navigation.span, share));
  const showAll = () => navigation.show(whole);
  const zoomToChosen = () => chosen && navigation.zoomTo([{ start: chosen.from, end: chosen.to }], 1.1);
  useKeys([
    [['w', '+', '='], zoom(1 / 2)],
    [['s', '-'], zoom(2)],
    [['a', 'ArrowLeft'], pan(-1 / 5)],
    [['d', 'ArrowRight'], pan(1 / 5)],
    [['n'], () => search.step(true)],
    [['p'], () => search.step(false)],
    [['f'], () => (selected ? navigation.zoomTo([selected, ...selected.links], 1.5) : zoomToChosen())],
    [['m'], () => navigation.change(choosing(selected ? { from: selected.start, to: selected.end } : span))],
    [['0'], showAll],
    [['Escape'], () => navigation.change(state.event ? selecting(undefined) : choosing(undefined))],
  ]);

  const nextRejection = rejections[rejections.findIndex((call) => keyText(call) === state.event) + 1] ?? rejections[0];
  return (
    <>
      <div class="toolbar">
        {search.field}
        {nextRejection && (
          <Link class="button rejected" to={navigation.toEvent(nextRejection)}>
            {counted(rejections.length, 'rejected launch', 'rejected launches')}
          </Link>
        )}
        <span class="spacer" />
        <span class="legend">
          <span class="key kernels">Kernels</span>
          <span class="key upload">To GPU</span>
          <span class="key download">From GPU</span>
          <span class="key copy">Other copies, memsets</span>
        </span>
        <span class="span-length">
          <Figure of={{ value: span.to - span.from, origin }} unit="ns" /> in sight
        </span>
        <span class="segments">
          <button aria-label="Zoom out" onClick={zoom(2)}>
            −
          </button>
          <button aria-label="Zoom in" onClick={zoom(1 / 2)}>
            +
          </button>
          <button onClick={showAll}>All</button>
        </span>
      </div>
      <TimelineCanvas
        {...{ navigation, chosen, tracks, rows, selected, rejections, origin }}
        matches={search.matches}
        onDrawn={() => setDrawn(true)}
      />
      <div class={state.panel === 'none' && !state.event ? 'below-tracks closed' : 'below-tracks'}>
        <Panel {...{ navigation, chosen, tracks, report, isDrawn }} search={search.text} onZoom={zoomToChosen} />
        {state.event && !isSeeking && <EventDetails {...{ event, navigation, origin }} />}
      </div>
    </>
  );
}

export function TimelineView({ report }: { report: Report }) {
  const { end = 0, work } = useResource<TrackPage>('0/tracks/0').data ?? {};
  return (
    <When loaded={useWholeList<Track>('0/tracks')}>
      {({ rows }) =>
        rows.length > 0 ? (
          <Timeline tracks={rows} end={end} work={work} report={report} />
        ) : (
          <Empty>
            <p>
              This file does not say when anything ran. To record a timeline: <code>warpglass trace PROGRAM</code>
            </p>
          </Empty>
        )
      }
    </When>
  );
}
