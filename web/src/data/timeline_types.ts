// The resources of the Timeline view. Its times count from the first event.
import type { Page } from './types';

export enum Kind {
  Launch,
  Transfer,
  Call,
  Range,
  UnifiedMemory,
}

export interface Track {
  id: number;
  /** A stream's is Launch, though it holds transfers too. */
  kind: Kind;
  /** For a GPU's own track, what the GPU does during its marks. */
  state?: 'busy' | 'overlapped' | 'exposed';
  /** The stream or thread. */
  owner: number;
  thread_name?: string;
  lane: number;
  events: number;
  process: number;
  pid: number;
  command: string;
  rank?: number;
  gpu?: { ordinal: number; name: string };
}

export interface Stretch {
  start: number;
  end: number;
}

export interface TrackPage extends Page<Track> {
  end: number;
  /** The part that matters most. */
  work?: Stretch;
}

/** src/report/tile.h explains tiles. */
export interface PackedTile {
  track: number;
  level: number;
  index: number;
  is_leaf: boolean;
  marks: number[];
  names: string[];
  kernels: number[];
}

export interface EventKey {
  kind: Kind;
  id: number;
}

export interface NamedEvent extends EventKey, Stretch {
  name: string;
}

export interface ListedEvent extends NamedEvent {
  track: number;
}

export interface EventOutline extends NamedEvent {
  process: number;
  owner: number;
  gpu?: number;
}

export interface TimelineEvent extends EventOutline {
  bytes?: number;
  facts: [string, string][];
  links: EventOutline[];
  link_count: number;
  /** Indexes of its page's, the innermost first. */
  ranges: number[];
}

export type EventPage = Page<TimelineEvent> & { ranges: ListedEvent[] };

/** An exported file may have had no room for all that an answer needs. */
interface FromFile {
  is_partial?: boolean;
}

export type EventList = Page<ListedEvent> & FromFile;

export interface Matches extends FromFile {
  total: number;
  /** Places in the list of kernels. */
  kernels: number[];
}

export interface NameTotals {
  count: number;
  time: number;
  longest: ListedEvent;
}

export interface Totals extends Page<NameTotals>, FromFile {
  count: number;
  time: number;
  gpus: { track: number; busy: number }[];
}

export interface Gap extends Stretch {
  track: number;
  host: string;
  next: EventKey;
  call?: EventKey;
  range?: ListedEvent;
}

export type Gaps = Page<Gap> & FromFile & { note?: string };

export interface RankTimes {
  label: string;
  clock_offset: number;
  collectives: number;
  overlapped: number;
  exposed: number;
  waited: number;
  awaited: number;
  times_last: number;
}

/** From the start of a collective on the first GPU to its start on the last. */
export interface CollectiveWait extends Stretch {
  name: string;
  first: string;
  last: string;
  launch: number;
}

export interface Ranks extends Page<RankTimes> {
  verdict: string;
  note_on_clocks: string;
  waits: CollectiveWait[];
}
