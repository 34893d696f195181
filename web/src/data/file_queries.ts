// An exported file cannot hold an answer for every search and stretch of time. These stand in for the server's, from
// the tiles and pages that the file does hold.
import { embedded } from './embedded';
import { type Mark, markTest, nameTest, rootLevel, unpack } from './marks';
import type { EventList, Gaps, ListedEvent, Matches, PackedTile, Totals, Track } from './timeline_types';
import type { Kernel, Page } from './types';

const mostListed = 200;
const longestTask = 20;
let taskStart = 0;

/** Lets the page draw now and then. */
async function pause(): Promise<void> {
  if (performance.now() - taskStart < longestTask) return;
  await new Promise((resume) => setTimeout(resume));
  taskStart = performance.now();
}

async function rowsOf<Row>(list: string): Promise<Row[]> {
  const rows: Row[] = [];
  for (
    let page: Page<Row> | undefined, index = 0;
    (page = embedded(`${list}/${index}`) as Page<Row> | undefined);
    ++index
  ) {
    rows.push(...page.rows);
    await pause();
  }
  return rows;
}

/** From the closest zoom that the file has. */
async function addMarks(marks: Mark[], track: number, level = rootLevel, index = 0): Promise<Mark[]> {
  const tile = embedded(`0/tile/${track}/${level}/${index}`) as PackedTile | undefined;
  await pause();
  if (tile && !tile.is_leaf && document.getElementById(`0/tile/${track}/${level - 1}/${4 * index + 3}`)) {
    for (let child = 0; child < 4; ++child) await addMarks(marks, track, level - 1, 4 * index + child);
  } else if (tile) {
    marks.push(...unpack(tile).filter(({ start }) => start >= index * 4 ** level));
  }
  return marks;
}

let allMarks: Promise<Map<Track, Mark[]>> | undefined;

async function readMarks(): Promise<Map<Track, Mark[]>> {
  const all = new Map<Track, Mark[]>();
  for (const track of await rowsOf<Track>('0/tracks')) all.set(track, await addMarks([], track.id));
  return all;
}

async function matchingKernels(text: string): Promise<number[]> {
  const matches = nameTest(text);
  const kernels = await rowsOf<Kernel>('0/kernels');
  return kernels.flatMap(({ label, signature }, place) => (matches(label) || matches(signature) ? place : []));
}

class Query {
  from = 0;
  to = Infinity;
  kind: number | undefined;
  /** Some events that may match are only in the file as a crowd. */
  is_partial = false;

  constructor(
    readonly words: string[],
    readonly text: string,
  ) {}

  readSpan(): this {
    const first = this.words.shift();
    if (first !== 'all') [this.from, this.to] = [Number(first), Number(this.words.shift())];
    return this;
  }

  readKind(): this {
    const word = this.words.shift();
    if (word !== 'all') this.kind = Number(word);
    return this;
  }

  timeOf({ start, end, busy }: Mark): number {
    return end > start ? (busy * Math.max(0, Math.min(end, this.to) - Math.max(start, this.from))) / (end - start) : 0;
  }

  async scan(visit: (event: ListedEvent & Mark) => void): Promise<void> {
    const matches = this.text ? markTest(this.text, await matchingKernels(this.text)) : () => true;
    for (const [track, marks] of await (allMarks ??= readMarks())) {
      for (const [index, mark] of (track.state ? [] : marks).entries()) {
        if (index % 4096 === 0) await pause();
        if (mark.end < this.from || mark.start > this.to) continue;
        if (mark.count > 1) this.is_partial = true;
        else if ((this.kind ?? mark.kind) === mark.kind && matches(mark)) visit({ ...mark, track: track.id });
      }
    }
  }
}

const ranks: Record<string, (event: ListedEvent) => number> = {
  longest: ({ start, end }) => start - end,
  shortest: ({ start, end }) => end - start,
  earliest: ({ start }) => start,
  latest: ({ start }) => -start,
};

async function listing(query: Query): Promise<EventList> {
  const rank = ranks[query.readSpan().readKind().words[0] ?? ''] ?? (() => 0);
  const best = (rows: ListedEvent[]) =>
    rows.sort((left, right) => rank(left) - rank(right) || left.start - right.start).slice(0, mostListed);
  let [rows, total] = [[] as ListedEvent[], 0];
  await query.scan((event) => {
    ++total;
    if (rows.push(event) > 10 * mostListed) rows = best(rows);
  });
  return { total, size: mostListed, rows: best(rows), is_partial: query.is_partial };
}

async function totals(query: Query): Promise<Totals> {
  const names = new Map<string, Totals['rows'][number]>();
  let [count, time] = [0, 0];
  await query
    .readSpan()
    .readKind()
    .scan((event) => {
      const key = `${event.kind} ${event.kernel} ${event.name}`;
      const row = names.get(key) ?? { count: 0, time: 0, longest: event };
      if (event.busy > row.longest.end - row.longest.start) row.longest = event;
      names.set(key, { ...row, count: row.count + 1, time: row.time + query.timeOf(event) });
      [count, time] = [count + 1, time + query.timeOf(event)];
    });
  const gpus = [...((await allMarks) ?? [])]
    .filter(([{ state }]) => state === 'busy')
    .map(([{ id }, marks]) => ({ track: id, busy: marks.reduce((sum, mark) => sum + query.timeOf(mark), 0) }));
  const rows = [...names.values()].sort((left, right) => right.time - left.time).slice(0, mostListed);
  return { total: names.size, size: mostListed, rows, count, time, gpus, is_partial: query.is_partial };
}

function gaps(query: Query): Gaps {
  const all = embedded('0/gaps/all') as Gaps;
  query.readSpan();
  const rows = all.rows.filter(({ start, end }) => end > query.from && start < query.to);
  return { ...all, rows, total: rows.length, is_partial: all.total > all.rows.length };
}

async function matches(query: Query): Promise<Matches> {
  let total = 0;
  await query.scan(() => ++total);
  return { total, kernels: await matchingKernels(query.text), is_partial: query.is_partial };
}

async function find(query: Query): Promise<ListedEvent | null> {
  const sign = query.words[0] === 'next' ? 1 : -1;
  const [start = 0, kind = 0, id = 0] = query.words.slice(1).map(Number);
  const order = (left: ListedEvent, right: Pick<ListedEvent, 'start' | 'kind' | 'id'>) =>
    sign * (left.start - right.start || left.kind - right.kind || left.id - right.id);
  let best: ListedEvent | null = null;
  await query.scan((event) => {
    if (order(event, { start, kind, id }) > 0 && (!best || order(event, best) < 0)) best = event;
  });
  return best;
}

async function findRows(list: string, text: string): Promise<Page<number>> {
  const all = await rowsOf<{ text?: string }>(list);
  const rows = all.flatMap((row, index) => (row.text?.toLowerCase().includes(text.toLowerCase()) ? index : []));
  return { total: rows.length, size: rows.length, rows };
}

const answers = new Map<string, (query: Query) => unknown>(Object.entries({ listing, totals, gaps, matches, find }));

export async function answerFromFile(key: string): Promise<unknown> {
  const [path = '', encoded = ''] = key.split('/=');
  const [, name = '', ...words] = path.split('/');
  const text = decodeURIComponent(encoded);
  if (path.endsWith('/find')) return findRows(path.replace(/\/find$/, ''), text);
  const answer = answers.get(name);
  if (!answer) throw new Error('this was left out of the file. Open the report with warpglass view');
  return answer(new Query(words, text));
}
