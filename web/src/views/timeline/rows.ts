// The timeline's rows: the pinned tracks, and then a heading for each process and GPU, with its tracks below it.
import { type EventOutline, Kind, type Track } from '../../data/timeline_types';
import { fileName } from '../../format';

export interface Row {
  top: number;
  height: number;
  label: string;
  detail: string;
  /** Missing for a heading. */
  track?: Track;
  isPinned: boolean;
  /** For a row that has others below it to hide. */
  fold?: { key: string; isFolded: boolean };
}

const headingHeight = 28;
const mostRoomyTracks = 12;
// With more than this, the inner lanes of ranges start folded, so that the GPUs are in sight.
const mostUnfoldedTracks = 16;

const isOnHost = (kind: Kind) => kind === Kind.Call || kind === Kind.Range;
const stateLabels: Record<NonNullable<Track['state']>, [string, string]> = {
  busy: ['Busy', ''],
  overlapped: ['Collectives', 'overlapped'],
  exposed: ['Collectives', 'exposed'],
};

function labelsOf({ kind, owner, state, thread_name }: Track): [string, string] {
  if (state) return stateLabels[state];
  if (isOnHost(kind)) return [kind === Kind.Call ? 'CUDA API' : 'Ranges', thread_name ?? `thread ${owner}`];
  return [kind === Kind.UnifiedMemory ? 'Unified memory' : `Stream ${owner}`, ''];
}

// The first word of a command, which is quoted if its path has spaces.
function programOf(command: string): string {
  return /^(["'])(.*?)\1/.exec(command)?.[2] ?? command.split(' ')[0] ?? '';
}

const joined = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' · ');
const rankOf = ({ rank }: Track) => rank !== undefined && `rank ${rank}`;
const gpuOf = ({ gpu }: Track) => `GPU ${gpu?.ordinal ?? ''}`.trim();

function headingOf(track: Track): [string, string] {
  if (!isOnHost(track.kind)) return [gpuOf(track), joined(rankOf(track), track.gpu?.name)];
  return [`Process ${track.pid}`, joined(rankOf(track), fileName(programOf(track.command)))];
}

/** For a list: "rank 1 · GPU 0 · stream 7". */
export function placeOf(track: Track | undefined): string {
  if (!track) return '';
  if (isOnHost(track.kind)) return joined(rankOf(track), labelsOf(track)[1]);
  return joined(rankOf(track), gpuOf(track), !track.state && labelsOf(track)[0].toLowerCase());
}

function holds(track: Track | undefined, event: EventOutline): boolean {
  return (
    track?.kind === (event.kind === Kind.Transfer ? Kind.Launch : event.kind) &&
    !track.state &&
    track.process === event.process &&
    track.owner === event.owner &&
    track.gpu?.ordinal === event.gpu
  );
}

/** The address lists what is folded, and after a ! what was unfolded. Tracks are pinned by their first lane's id. */
export function layOut(tracks: Track[], folds: string[], pins: string[], selected: EventOutline | undefined): Row[] {
  const heights = tracks.length > mostRoomyTracks ? { host: 22, gpu: 26 } : { host: 30, gpu: 40 };
  const groups: [Track, ...Track[]][] = [];
  for (const track of tracks) {
    if (track.lane === 0) groups.push([track]);
    else groups.at(-1)?.push(track);
  }
  const rows: Row[] = [];
  const add = (height: number, [label, detail]: [string, string], rest: Partial<Row>) =>
    rows.push({ top: heightOf(rows), height, label, detail, isPinned: false, ...rest });
  const foldOf = (key: string, byDefault: boolean) => ({
    key,
    isFolded: folds.includes(key) || (byDefault && !folds.includes(`!${key}`)),
  });
  const addLanes = ([first, ...others]: [Track, ...Track[]], isPinned: boolean) => {
    const startsFolded =
      first.kind === Kind.Range && tracks.length > mostUnfoldedTracks && !(selected && holds(first, selected));
    const fold = others.length > 0 ? foldOf(String(first.id), startsFolded) : undefined;
    const [label, detail] = labelsOf(first);
    const height = isOnHost(first.kind) || first.state ? heights.host : heights.gpu;
    const context = isPinned && joined(rankOf(first), !isOnHost(first.kind) && gpuOf(first));
    const more = fold?.isFolded && `+${others.length}`;
    add(height, [label, joined(context, detail, more)], { track: first, isPinned, fold });
    if (!fold?.isFolded) for (const track of others) add(height, ['', ''], { track, isPinned });
  };

  const isPinned = ([first]: Track[]) => pins.includes(String(first?.id));
  for (const group of groups.filter(isPinned)) addLanes(group, true);
  let heading: Row['fold'];
  for (const group of groups) {
    const [first] = group;
    const key = isOnHost(first.kind) ? `p${first.process}` : `g${first.process}.${first.gpu?.ordinal ?? ''}`;
    if (key !== heading?.key) add(headingHeight, headingOf(first), { fold: (heading = foldOf(key, false)) });
    if (!isPinned(group) && (!heading.isFolded || first.state === 'busy')) addLanes(group, false);
  }
  return rows;
}

export const heightOf = (rows: Row[]) => (rows.at(-1)?.top ?? 0) + (rows.at(-1)?.height ?? 0);
export const pinnedHeightOf = (rows: Row[]) => rows.find((row) => !row.isPinned)?.top ?? 0;

/** The first lane of the event's stream or thread. */
export const rowOf = (rows: Row[], event: EventOutline) => rows.find(({ track }) => holds(track, event));
