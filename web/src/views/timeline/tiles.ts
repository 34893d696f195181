// The tiles of the timeline that have been loaded. src/report/tile.h explains them.
import { embedded, isExported } from '../../data/embedded';
import { type Mark, rootLevel, unpack } from '../../data/marks';
import { load, retryDelay, Unanswered } from '../../data/source';
import type { PackedTile, Track } from '../../data/timeline_types';
import { clamp } from '../../format';
import type { Span } from './span';

interface Tile {
  is_leaf: boolean;
  marks: Mark[];
}

const bucketsInTile = 512;
const mostEventsInLeaf = 1024;
const mostPixelsInBucket = 3;
const tilesInRequest = 24;
const mostRequests = 2;
const mostTiles = 1000;

const keyOf = (track: number, level: number, index: number) => `${track}/${level}/${index}`;

/** A tile's key, and then those of the tiles above it. */
function* lineage(key: string): Generator<string> {
  const [track = 0, level = 0, index = 0] = key.split('/').map(Number);
  for (let up = 0; level + up <= rootLevel; ++up) yield keyOf(track, level + up, Math.floor(index / 4 ** up));
}

export class Tiles {
  error: Error | undefined;
  private readonly tiles = new Map<string, Tile>();
  private readonly asked = new Set<string>();
  private readonly wanted = new Set<string>();
  private requests = 0;
  private isPaused = false;

  constructor(private readonly onLoad: () => void) {}

  get isBusy(): boolean {
    return this.requests > 0;
  }

  /** The marks that touch a span, in order, from the best tiles that are here. Better ones are noted for fetch(). */
  forEachMark(track: Track, { from, to }: Span, pixels: number, visit: (mark: Mark) => void): void {
    const widest = ((to - from) / pixels) * mostPixelsInBucket * bucketsInTile;
    const level = track.events <= mostEventsInLeaf ? rootLevel : clamp(Math.floor(Math.log2(widest) / 2), 0, rootLevel);
    const width = 4 ** level;
    const first = Math.floor(Math.max(0, from) / width);
    for (let step = 0; step <= (to - first * width) / width; ++step) {
      const start = (first + step) * width;
      for (const mark of this.best(keyOf(track.id, level, first + step))?.marks ?? []) {
        if (mark.start >= start + width || mark.start > to) break;
        if (mark.end >= from && (mark.start >= start || step === 0)) visit(mark);
      }
    }
  }

  /** Asks for what was lacking since the last call. What has scrolled out of sight by the next is never asked for. */
  fetch(): void {
    const keys = [...this.wanted];
    this.wanted.clear();
    while (keys.length > 0 && this.requests < mostRequests && !this.isPaused)
      void this.request(keys.splice(0, tilesInRequest));
  }

  private best(wanted: string): Tile | undefined {
    let found: Tile | undefined;
    for (const key of lineage(wanted)) {
      found = this.tiles.get(key);
      if (found && (key === wanted || found.is_leaf)) return found;
      if (found) break;
    }
    if (!this.asked.has(wanted)) this.wanted.add(wanted);
    return found;
  }

  private async request(keys: string[]): Promise<void> {
    ++this.requests;
    for (const key of keys) this.asked.add(key);
    try {
      const answers = await (isExported ? nearestEmbedded(keys) : load<PackedTile[]>(`0/tiles/${keys.join('/')}`));
      if (this.tiles.size > mostTiles) this.forgetOlderHalf();
      for (const tile of answers) {
        if (tile)
          this.tiles.set(keyOf(tile.track, tile.level, tile.index), { is_leaf: tile.is_leaf, marks: unpack(tile) });
      }
      for (const key of keys.slice(answers.length)) this.asked.delete(key);
    } catch (error) {
      this.error = error as Error;
      if (error instanceof Unanswered) this.askAgainSoon(keys);
    }
    --this.requests;
    this.onLoad();
  }

  private askAgainSoon(keys: string[]): void {
    for (const key of keys) this.asked.delete(key);
    this.isPaused = true;
    setTimeout(() => {
      this.isPaused = false;
      this.error = undefined;
      this.onLoad();
    }, retryDelay);
  }

  private forgetOlderHalf(): void {
    for (const key of [...this.tiles.keys()].slice(0, mostTiles / 2)) this.tiles.delete(key);
    this.asked.clear();
  }
}

function nearestEmbedded(keys: string[]): Promise<(PackedTile | undefined)[]> {
  const nearest = (wanted: string) => [...lineage(wanted)].find((key) => document.getElementById(`0/tile/${key}`));
  return Promise.resolve(keys.map((key) => embedded(`0/tile/${nearest(key) ?? ''}`) as PackedTile | undefined));
}
