import { BarList } from '../../components/bars';
import { Facts, Link, When } from '../../components/basics';
import { Figure, Moment } from '../../components/figure';
import { type Loading, useResource } from '../../data/hooks';
import { type EventPage, Kind, type NamedEvent, type TimelineEvent } from '../../data/timeline_types';
import type { Launch, Origin } from '../../data/types';
import { bytesText, capitalised, withCommas } from '../../format';
import { toLaunch } from '../../state';
import { Frames } from '../kernel/call_stack';
import { barRow, distinctLoads, sectionOf } from '../kernel/figures';
import { MissingCounters } from '../kernel/launch_header';
import { keyText, type Navigation, selecting } from './navigation';

const eventsInPage = 64;
export const kindNames = ['Kernel', 'Copy', 'API call', 'Range', 'Unified memory'];

type LoadedEvent = Loading<TimelineEvent> & { ranges: NamedEvent[] };

export function useEvent(key: string | undefined): LoadedEvent {
  const [, kind, id] = /^(\d)\.(\d+)$/.exec(key ?? '') ?? [];
  const page = useResource<EventPage>(kind && `0/events/${kind}/${Math.floor((Number(id) - 1) / eventsInPage)}`);
  const data = page.data?.rows.find((event) => event.id === Number(id));
  const error = page.error ?? (!data && (page.data || !kind) ? new Error('the timeline has no such event') : undefined);
  return { data, error, ranges: data?.ranges.flatMap((index) => page.data?.ranges[index] ?? []) ?? [] };
}

interface Props {
  navigation: Navigation;
  origin: Origin;
}

function EventLinks({
  title,
  events,
  count = 0,
  navigation,
  origin,
}: Props & { title: string; events: NamedEvent[]; count?: number }) {
  if (events.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <ul class="links" aria-label={title}>
        {events.map((link) => (
          <li key={keyText(link)}>
            <Link to={navigation.toEvent(link)}>{link.name}</Link>
            <Figure of={{ value: link.end - link.start, origin }} unit="ns" />
          </li>
        ))}
        {count > events.length && <li class="faint">and {withCommas(count - events.length)} more</li>}
      </ul>
    </>
  );
}

function LaunchStack({ id }: { id: number }) {
  const { frames } = useResource<Launch>(`0/launch/${id}`).data ?? {};
  if (!frames?.length) return null;
  return (
    <section aria-label="Call stack">
      <h3>Launched from</h3>
      <Frames frames={frames} />
    </section>
  );
}

function LaunchBrief({ id }: { id: number }) {
  return (
    <When loaded={useResource<Launch>(`0/launch/${id}`)}>
      {(launch) => (
        <div class="brief">
          <MissingCounters launch={launch} />
          <p>{sectionOf(launch, 'speed-of-light').summary}</p>
          <BarList
            unit="percent"
            most={100}
            rows={distinctLoads(launch)
              .slice(0, 3)
              .map(({ metric, name, is_compute }) =>
                barRow({ launch, base: undefined }, metric, is_compute ? 'compute' : 'memory', name),
              )}
          />
          {launch.advice[0] && <p class="brief-advice">{capitalised(launch.advice[0].message)}</p>}
        </div>
      )}
    </When>
  );
}

function Details({ event, ranges, ...props }: Props & { event: TimelineEvent; ranges: NamedEvent[] }) {
  const { navigation, origin } = props;
  const { kind, id, start, end, bytes, links, link_count } = event;
  const isOnHost = kind === Kind.Call || kind === Kind.Range;
  const launch = [event, ...links].find((some) => some.kind === Kind.Launch);
  return (
    <>
      <header>
        <span class="tag">{kindNames[kind]}</span>
        <h2 data-tip={event.name}>{event.name}</h2>
        <span class="spacer" />
        {kind === Kind.Launch && (
          <>
            <Link class="button primary" to={{ ...toLaunch(id), view: 'kernel' }}>
              Kernel details
            </Link>
            <Link class="button" to={{ ...toLaunch(id), view: 'source' }}>
              Source
            </Link>
          </>
        )}
        <button class="icon" aria-label="Close" onClick={() => navigation.change(selecting(undefined))}>
          ×
        </button>
      </header>
      <div class="event-columns">
        <Facts
          items={[
            ['Duration', <Figure of={{ value: end - start, origin }} unit="ns" />],
            ['Start', <Moment time={start} origin={origin} scale={navigation.span.to} />],
            [isOnHost ? 'Thread' : 'Stream', kind === Kind.UnifiedMemory ? '' : event.owner],
            ['Size', bytes === undefined ? '' : bytesText(bytes)],
            [
              'Rate',
              bytes && end > start ? (
                <Figure of={{ value: (1e9 * bytes) / (end - start), origin }} unit="bytes/s" />
              ) : (
                ''
              ),
            ],
            ...event.facts.map(([name, text]): [string, string] => [capitalised(name), text.replace(/( × 1)+$/, '')]),
          ]}
        />
        <div>
          <EventLinks
            {...props}
            title={kind === Kind.Call ? 'Started' : 'Started by'}
            events={links}
            count={link_count}
          />
          <EventLinks {...props} title="Within" events={ranges} />
        </div>
      </div>
      {launch && <LaunchStack id={launch.id} />}
      {kind === Kind.Launch && <LaunchBrief id={id} />}
    </>
  );
}

export function EventDetails({ event, ...props }: Props & { event: LoadedEvent }) {
  return (
    <section class="card event" aria-label="Selected event" aria-live="polite">
      <When loaded={event}>{(data) => <Details {...props} event={data} ranges={event.ranges} />}</When>
    </section>
  );
}
