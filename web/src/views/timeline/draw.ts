import { type EventKey, type EventOutline, Kind, type TimelineEvent, type Track } from '../../data/types';
import { clamp } from '../../format';
import { colourOf, type Palette } from './palette';
import { type Row, rowOf } from './rows';
import type { Mark, Span, Tiles } from './tiles';

export const gutter = 200;
export const overviewHeight = 30;
export const headerHeight = overviewHeight + 26;
const mostOverviewTracks = 6;
const leastLabelledWidth = 34;
const pixelsInLetter = 6.6;

export interface Scene {
  width: number;
  height: number;
  scrolled: number;
  span: Span;
  whole: Span;
  rows: Row[];
  tiles: Tiles;
  palette: Palette;
  search: string;
  selected: TimelineEvent | undefined;
}

type Pen = CanvasRenderingContext2D;

export const xOf = ({ width }: Scene, { from, to }: Span, time: number) =>
  gutter + clamp(((time - from) / (to - from)) * (width - gutter), -10, width);
export const yOf = (scene: Scene, row: Row) => headerHeight + row.top - scene.scrolled;
const isSame = (left: EventKey, right: EventKey) => left.id === right.id && left.kind === right.kind;

// Measuring text takes longer than drawing it.
function fitted(text: string, width: number): string {
  const room = Math.floor(width / pixelsInLetter);
  if (text.length > room) text = text.replace(/^cu(da)?(?=[A-Z])/, '');
  return text.length <= room ? text : `${text.slice(0, Math.max(0, room - 1))}…`;
}

/** Marks that share a pixel are drawn once, and neighbours of one look as one rectangle. */
function drawMarks(
  pen: Pen,
  scene: Scene,
  track: Track,
  span: Span,
  top: number,
  height: number,
  visit?: (mark: Mark) => void,
) {
  const { palette, search } = scene;
  let run = { left: 0, right: 0, colour: '', alpha: 1 };
  const flush = () => {
    if (run.right <= run.left) return;
    pen.fillStyle = run.colour;
    pen.globalAlpha = run.alpha;
    pen.fillRect(run.left, top, run.right - run.left, height);
    run.left = run.right;
  };
  const nanosecondsInPixel = (span.to - span.from) / (scene.width - gutter);
  scene.tiles.forEachMark(track, span, scene.width - gutter, (mark) => {
    visit?.(mark);
    const left = Math.max(Math.round(xOf(scene, span, mark.start)), gutter);
    const right = Math.max(Math.round(xOf(scene, span, mark.end)), left + 1);
    if (right <= run.right && !search) return;
    const isDimmed = search !== '' && !mark.name.toLowerCase().includes(search);
    const colour = colourOf(palette, mark.kind, mark.name);
    const density = mark.count === 1 ? 1 : mark.busy / Math.max(mark.end - mark.start, nanosecondsInPixel);
    // A merged mark may hide a match, so it fades less.
    const faded = mark.count === 1 ? 0.16 : 0.3;
    const alpha = isDimmed ? faded : 0.55 + 0.15 * Math.round(3 * density);
    if (right <= run.right && run.alpha >= alpha) return;
    if (mark.count > 1 || right - left < 5) {
      if (left > run.right || colour !== run.colour || alpha !== run.alpha) {
        flush();
        run = { left: Math.min(Math.max(left, run.right), right - 1), right, colour, alpha };
      }
      run.right = right;
      return;
    }
    flush();
    run = { left: right, right, colour, alpha };
    pen.fillStyle = colour;
    pen.globalAlpha = alpha;
    pen.beginPath();
    pen.roundRect(left, top, right - left - 1, height, Math.min(3, height / 4));
    pen.fill();
    if (right - left < leastLabelledWidth || !visit) return;
    pen.fillStyle = isDimmed ? palette.faint : palette['on-mark'];
    pen.globalAlpha = 1;
    const room = Math.min(right, scene.width) - left - 8;
    pen.fillText(fitted(mark.name, room), left + 5, top + height / 2 + 0.5, room);
  });
  flush();
  pen.globalAlpha = 1;
}

function drawOverview(pen: Pen, scene: Scene): void {
  const { palette, whole, span, width } = scene;
  const tracks = scene.rows.flatMap(({ track }) => (track?.lane === 0 ? track : []));
  const streams = tracks.filter(({ kind }) => kind === Kind.Launch);
  const shown = (streams.length > 0 ? streams : tracks).slice(0, mostOverviewTracks);
  const pitch = Math.min(10, Math.floor((overviewHeight - 8) / shown.length));
  pen.fillStyle = palette.sunken;
  pen.fillRect(0, 0, width, overviewHeight);
  const top = Math.round((overviewHeight - pitch * shown.length) / 2);
  shown.forEach((track, index) => drawMarks(pen, scene, track, whole, top + index * pitch, pitch - 1));
  const left = xOf(scene, whole, span.from);
  const window = [left + 0.5, 1.5, Math.max(2, xOf(scene, whole, span.to) - left - 1), overviewHeight - 3] as const;
  pen.fillStyle = pen.strokeStyle = palette.accent;
  pen.lineWidth = 1;
  pen.strokeRect(...window);
  pen.globalAlpha = 0.1;
  pen.fillRect(...window);
  pen.globalAlpha = 1;
  pen.fillStyle = palette.faint;
  pen.fillText('Whole run', 14, overviewHeight / 2);
}

function exactTime(time: number, step: number, scale: number): string {
  const power = clamp(Math.floor(Math.log10(scale) / 3), 0, 3);
  const decimals = Math.max(0, 3 * power - Math.floor(Math.log10(step)));
  return `${(time / 1000 ** power).toFixed(decimals)} ${['ns', 'µs', 'ms', 's'][power] ?? ''}`;
}

/** Far from the start, times are written as a base in the gutter and what each tick adds to it. */
function ticksOf({ span: { from, to }, width }: Scene) {
  const least = Math.max(1, ((to - from) / (width - gutter)) * 100);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  const baseStep = decade * 100;
  const base = from > 10 * baseStep ? Math.floor(from / baseStep) * baseStep : 0;
  const first = Math.ceil(Math.max(0, from) / step);
  const times = Array.from(
    { length: Math.max(0, Math.floor(to / step) - first + 1) },
    (_, index) => (first + index) * step,
  );
  return {
    base: base ? `${exactTime(base, baseStep, base)} +` : '',
    ticks: times.map((time) => ({ time, label: exactTime(time - base, step, to - base) })),
  };
}

function drawRowLabel(pen: Pen, scene: Scene, row: Row): void {
  const { palette, width } = scene;
  const top = yOf(scene, row);
  const middle = top + row.height / 2 + 0.5;
  if (!row.track) {
    pen.fillStyle = palette.sunken;
    pen.fillRect(0, top + 2, width, row.height - 4);
    pen.font = `600 12px ${palette.font}`;
  }
  const left = row.track ? 24 : 14;
  pen.fillStyle = palette.text;
  pen.fillText(row.label, left, middle);
  const next = left + pen.measureText(row.label).width + 8;
  pen.font = `12px ${palette.font}`;
  pen.fillStyle = palette.faint;
  pen.fillText(fitted(row.detail, (row.track ? gutter : width) - next), next, middle);
}

function drawSelection(pen: Pen, scene: Scene, selected: TimelineEvent, lanes: Map<EventOutline, Row>): void {
  const boxOf = (event: EventOutline) => {
    const row = lanes.get(event) ?? rowOf(scene.rows, event);
    const left = xOf(scene, scene.span, event.start);
    return (
      row && {
        left,
        width: Math.max(2, xOf(scene, scene.span, event.end) - left),
        top: yOf(scene, row) + 1,
        height: row.height - 2,
      }
    );
  };
  pen.save();
  pen.beginPath();
  pen.rect(gutter, headerHeight, scene.width, scene.height);
  pen.clip();
  pen.strokeStyle = pen.fillStyle = scene.palette.text;
  for (const event of [selected, ...selected.links]) {
    const box = boxOf(event);
    pen.lineWidth = event === selected ? 2 : 1.25;
    if (box) pen.strokeRect(box.left - 0.5, box.top, box.width, box.height);
    const [call, work] = selected.kind === Kind.Call ? [boxOf(selected), box] : [box, boxOf(selected)];
    if (event === selected || !call || !work) continue;
    const [x0, y0, x1, y1] = [
      call.left + Math.min(call.width / 2, 12),
      call.top + call.height,
      work.left + Math.min(work.width / 2, 12),
      work.top,
    ];
    pen.stroke(new Path2D(`M${x0},${y0} C${x0},${(y0 + y1) / 2} ${x1},${(y0 + y1) / 2 - 6} ${x1},${y1 - 6}`));
    pen.fill(new Path2D(`M${x1},${y1} l-4,-7 h8z`));
  }
  pen.restore();
}

export function draw(pen: Pen, scene: Scene): void {
  const { palette, width, height, span, selected } = scene;
  pen.font = `12px ${palette.font}`;
  pen.textBaseline = 'middle';
  pen.textRendering = 'optimizeSpeed';
  pen.fillStyle = palette.surface;
  pen.fillRect(0, 0, width, height);
  const { base, ticks } = ticksOf(scene);
  pen.fillStyle = palette.line;
  for (const { time } of ticks) pen.fillRect(Math.round(xOf(scene, span, time)), headerHeight, 1, height);
  pen.fillRect(gutter - 1, 0, 1, height);

  const related = selected ? [selected, ...selected.links] : [];
  const lanes = new Map<EventOutline, Row>();
  for (const row of scene.rows) {
    const top = yOf(scene, row);
    if (top > height) break;
    if (top + row.height < headerHeight) continue;
    drawRowLabel(pen, scene, row);
    if (!row.track) continue;
    drawMarks(pen, scene, row.track, span, top + 2, row.height - 4, (mark) => {
      for (const event of related) if (isSame(event, mark)) lanes.set(event, row);
    });
  }
  if (selected) drawSelection(pen, scene, selected, lanes);

  pen.fillStyle = palette.surface;
  pen.fillRect(0, 0, width, headerHeight);
  drawOverview(pen, scene);
  pen.fillStyle = palette.line;
  pen.fillRect(0, headerHeight - 1, width, 1);
  for (const { time } of ticks) pen.fillRect(Math.round(xOf(scene, span, time)), overviewHeight + 6, 1, 20);
  pen.fillStyle = palette.faint;
  const middle = (overviewHeight + headerHeight) / 2 + 1;
  for (const { time, label } of ticks) pen.fillText(label, xOf(scene, span, time) + 5, middle);
  pen.fillText(base, gutter - 10 - pen.measureText(base).width, middle);
}

/** The mark at a point of the canvas, or within a few pixels of it. */
export function markAt(scene: Scene, x: number, y: number): Mark | undefined {
  const { track } = scene.rows.find((row) => y >= yOf(scene, row) && y < yOf(scene, row) + row.height) ?? {};
  if (!track || x < gutter || y < headerHeight) return undefined;
  let best: { mark?: Mark; distance: number } = { distance: 4 };
  scene.tiles.forEachMark(track, scene.span, scene.width - gutter, (mark) => {
    const distance = Math.max(xOf(scene, scene.span, mark.start) - x, x - xOf(scene, scene.span, mark.end), 0);
    if (distance < best.distance) best = { mark, distance };
  });
  return best.mark;
}
