// All that the canvas shows, and where on it things are.
import type { Mark } from '../../data/marks';
import type { EventOutline, TimelineEvent, Track } from '../../data/timeline_types';
import { clamp } from '../../format';
import type { Palette } from './palette';
import { pinnedHeightOf, type Row } from './rows';
import type { Span } from './span';
import type { Tiles } from './tiles';

export const gutter = 220;
export const overviewHeight = 30;
export const headerHeight = overviewHeight + 26;

export interface Scene {
  width: number;
  height: number;
  scrolled: number;
  span: Span;
  whole: Span;
  /** The stretch of time that was selected. */
  chosen: Span | undefined;
  tracks: Track[];
  rows: Row[];
  tiles: Tiles;
  palette: Palette;
  /** Undefined without a search. */
  matches: ((mark: Mark) => boolean) | undefined;
  selected: TimelineEvent | undefined;
  rejections: EventOutline[];
}

export type Pen = CanvasRenderingContext2D;

export const xOf = ({ width }: Scene, { from, to }: Span, time: number) =>
  gutter + clamp(((time - from) / (to - from)) * (width - gutter), -10, width);
export const yOf = (scene: Pick<Scene, 'scrolled'>, row: Row) =>
  headerHeight + row.top - (row.isPinned ? 0 : scene.scrolled);

/** In the order of drawing: pinned rows cover the others. */
export function rowsInSight(scene: Pick<Scene, 'rows' | 'scrolled' | 'height'>): Row[] {
  const covered = headerHeight + pinnedHeightOf(scene.rows);
  const above = scene.rows.filter((row) => yOf(scene, row) < scene.height);
  const free = above.filter((row) => !row.isPinned && yOf(scene, row) + row.height > covered);
  return [...free, ...above.filter((row) => row.isPinned)];
}

/** The mark at a point of the canvas, or within a few pixels of it. */
export function markAt(scene: Scene, x: number, y: number): { mark: Mark; track: Track } | undefined {
  const { track } =
    rowsInSight(scene).findLast((row) => y >= yOf(scene, row) && y < yOf(scene, row) + row.height) ?? {};
  if (!track || x < gutter || y < headerHeight) return undefined;
  let best: { mark?: Mark; distance: number } = { distance: 4 };
  scene.tiles.forEachMark(track, scene.span, scene.width - gutter, (mark) => {
    const distance = Math.max(xOf(scene, scene.span, mark.start) - x, x - xOf(scene, scene.span, mark.end), 0);
    if (distance < best.distance) best = { mark, distance };
  });
  return best.mark && { mark: best.mark, track };
}
