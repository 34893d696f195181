import { type EventKey, type EventOutline, Kind, type TimelineEvent } from '../../data/timeline_types';
import { momentText } from '../../format';
import { drawMarks, drawShares } from './draw_track';
import { pinnedHeightOf, type Row, rowOf } from './rows';
import { gutter, headerHeight, overviewHeight, type Pen, rowsInSight, type Scene, xOf, yOf } from './scene';

const mostOverviewTracks = 4;

type Lanes = Map<EventOutline, Row>;

const isSame = (left: EventKey, right: EventKey) => left.id === right.id && left.kind === right.kind;

function drawOverview(pen: Pen, scene: Scene): void {
  const { palette, whole, span, width } = scene;
  const gpus = scene.tracks.filter(({ state }) => state === 'busy');
  const shown = (gpus.length > 0 ? gpus : scene.tracks.filter(({ lane }) => lane === 0)).slice(0, mostOverviewTracks);
  const pitch = Math.floor((overviewHeight - 8) / shown.length);
  pen.fillStyle = palette.sunken;
  pen.fillRect(0, 0, width, overviewHeight);
  shown.forEach((track, index) =>
    drawShares(pen, scene, { track, span: whole, top: 4 + index * pitch, height: pitch - 1 }, palette.busy),
  );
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
    base: base ? `${momentText(base, baseStep, base)} +` : '',
    ticks: times.map((time) => ({ time, label: momentText(time - base, step, to - base) })),
  };
}

function drawRow(pen: Pen, scene: Scene, row: Row, related: EventOutline[], lanes: Lanes): void {
  const { track } = row;
  pen.fillStyle = scene.palette.sunken;
  if (!track) return pen.fillRect(0, yOf(scene, row) + 1, scene.width, row.height - 2);
  const band = { track, span: scene.span, top: yOf(scene, row) + 2, height: row.height - 4 };
  if (track.state) return drawShares(pen, scene, band, scene.palette[track.state]);
  drawMarks(pen, scene, band, (mark) => {
    for (const event of related) if (isSame(event, mark)) lanes.set(event, row);
  });
}

/** A line through all rows, and a bar under the call. */
function drawRejections(pen: Pen, scene: Scene): void {
  pen.fillStyle = scene.palette.bug;
  for (const call of scene.rejections) {
    const [x, row] = [Math.round(xOf(scene, scene.span, call.start)), rowOf(scene.rows, call)];
    const width = Math.max(3, xOf(scene, scene.span, call.end) - x);
    if (x + width < gutter || x >= scene.width) continue;
    const left = Math.max(x, gutter);
    pen.fillRect(left, headerHeight, 1, scene.height);
    pen.fill(new Path2D(`M${left - 5},${headerHeight} h11 l-5.5,8z`));
    if (row) pen.fillRect(left, yOf(scene, row) + row.height - 5, x + width - left, 3);
  }
}

function drawChosen(pen: Pen, scene: Scene): void {
  const { chosen, span, height } = scene;
  if (!chosen) return;
  const [left, right] = [xOf(scene, span, chosen.from), xOf(scene, span, chosen.to)];
  pen.fillStyle = scene.palette.accent;
  for (const edge of [left, right]) if (edge >= gutter) pen.fillRect(Math.round(edge), overviewHeight, 1, height);
  pen.globalAlpha = 0.13;
  pen.fillRect(Math.max(left, gutter), overviewHeight, Math.max(0, right - Math.max(left, gutter)), height);
  pen.globalAlpha = 1;
}

function drawSelection(pen: Pen, scene: Scene, selected: TimelineEvent, lanes: Lanes): void {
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
  const { base, ticks } = ticksOf(scene);
  const related = selected ? [selected, ...selected.links] : [];
  const lanes: Lanes = new Map();
  const [rows, pinnedHeight] = [rowsInSight(scene), pinnedHeightOf(scene.rows)];
  for (const isPinned of [false, true]) {
    const bottom = isPinned ? headerHeight + pinnedHeight : height;
    pen.fillStyle = palette.surface;
    pen.fillRect(0, 0, width, bottom);
    pen.fillStyle = palette.line;
    for (const { time } of ticks) pen.fillRect(Math.round(xOf(scene, span, time)), 0, 1, bottom);
    pen.fillRect(gutter - 1, 0, 1, bottom);
    for (const row of rows) if (row.isPinned === isPinned) drawRow(pen, scene, row, related, lanes);
  }
  pen.fillStyle = palette.faint;
  if (pinnedHeight > 0) pen.fillRect(0, headerHeight + pinnedHeight - 1, width, 1);
  drawRejections(pen, scene);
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
  drawChosen(pen, scene);
}
