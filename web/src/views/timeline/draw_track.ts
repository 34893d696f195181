// One track's marks. Those too narrow to tell apart are drawn by how much of each pixel they fill, so that a pixel is
// blank only if nothing ran in it.
import type { Mark } from '../../data/marks';
import type { Track } from '../../data/timeline_types';
import { gutter, type Pen, type Scene, xOf } from './scene';
import type { Span } from './span';

const leastBoxWidth = 6;
const leastLabelledWidth = 34;
const pixelsInLetter = 6.6;

const strip = document.createElement('canvas');

// Measuring text takes longer than drawing it.
function fitted(text: string, width: number): string {
  const room = Math.floor(width / pixelsInLetter);
  if (text.length > room) text = text.replace(/^cu(da)?(?=[A-Z])/, '');
  return text.length <= room ? text : `${text.slice(0, Math.max(0, room - 1))}…`;
}

/** Gives each pixel that the mark touches, with the share of it that the mark's events fill. */
function spread(mark: Mark, left: number, right: number, pixels: number, add: (pixel: number, share: number) => void) {
  const density = mark.end > mark.start ? mark.busy / (mark.end - mark.start) : 1;
  const last = Math.min(pixels - 1, Math.max(Math.floor(left), Math.ceil(right) - 1));
  for (let pixel = Math.max(0, Math.floor(left)); pixel <= last; ++pixel)
    add(pixel, density * (Math.min(right, pixel + 1) - Math.max(left, pixel)));
}

export interface Band {
  track: Track;
  span: Span;
  top: number;
  height: number;
}

function forEachPlaced(scene: Scene, { track, span }: Band, visit: (mark: Mark, left: number, right: number) => void) {
  scene.tiles.forEachMark(track, span, scene.width - gutter, (mark) =>
    visit(mark, xOf(scene, span, mark.start) - gutter, xOf(scene, span, mark.end) - gutter),
  );
}

/** For a GPU's own track: the share of the time, as a height. */
export function drawShares(pen: Pen, scene: Scene, band: Band, colour: string): void {
  const shares = new Float32Array(scene.width - gutter);
  forEachPlaced(scene, band, (mark, left, right) =>
    spread(mark, left, right, shares.length, (pixel, share) => (shares[pixel] = (shares[pixel] ?? 0) + share + 1e-6)),
  );
  pen.fillStyle = colour;
  let run = { left: 0, height: 0 };
  for (let pixel = 0; pixel <= shares.length; ++pixel) {
    const share = shares[pixel] ?? 0;
    const height = share && Math.max(1, Math.round(band.height * Math.min(1, share)));
    if (height === run.height) continue;
    if (run.height) pen.fillRect(gutter + run.left, band.top + band.height - run.height, pixel - run.left, run.height);
    run = { left: pixel, height };
  }
}

function drawBox(pen: Pen, scene: Scene, { top, height }: Band, mark: Mark, left: number, right: number): void {
  const { palette, matches } = scene;
  const isDimmed = matches?.(mark) === false;
  pen.fillStyle = palette.colourOf(mark);
  pen.globalAlpha = isDimmed ? 0.16 : 1;
  pen.beginPath();
  pen.roundRect(left, top, right - left - 1, height, Math.min(3, (right - left) / 8));
  pen.fill();
  pen.globalAlpha = 1;
  const room = Math.min(right, scene.width) - left - 8;
  if (room + 8 < leastLabelledWidth) return;
  pen.fillStyle = isDimmed ? palette.faint : palette['on-mark'];
  pen.fillText(fitted(mark.name, room), left + 5, top + height / 2 + 0.5, room);
}

export function drawMarks(pen: Pen, scene: Scene, band: Band, visit: (mark: Mark) => void): void {
  const pixels = scene.width - gutter;
  const [shares, weights] = [new Float32Array(pixels), new Float32Array(pixels)];
  const owners = new Array<Mark | undefined>(pixels);
  const boxes: [Mark, number, number][] = [];
  forEachPlaced(scene, band, (mark, left, right) => {
    visit(mark);
    if (mark.count === 1 && right - left >= leastBoxWidth) {
      boxes.push([mark, gutter + Math.max(0, Math.round(left)), gutter + Math.round(right)]);
      return;
    }
    const priority = scene.matches?.(mark) ? 2 : 0;
    spread(mark, left, right, pixels, (pixel, share) => {
      shares[pixel] = (shares[pixel] ?? 0) + share;
      if (share + priority < (weights[pixel] ?? 0)) return;
      weights[pixel] = share + priority;
      owners[pixel] = mark;
    });
  });
  for (const box of boxes) drawBox(pen, scene, band, ...box);
  if (!owners.some(Boolean)) return;

  const image = new ImageData(pixels, 1);
  const bytes = new DataView(image.data.buffer);
  owners.forEach((mark, pixel) => {
    if (!mark) return;
    const isMatch = (weights[pixel] ?? 0) >= 2;
    // A merged mark may hide a match, so it fades less.
    const faded = mark.count === 1 ? 0.16 : 0.3;
    const alpha = isMatch ? 1 : scene.matches ? faded : 0.75 + 0.25 * Math.min(1, shares[pixel] ?? 0);
    bytes.setUint32(4 * pixel, 256 * parseInt(scene.palette.colourOf(mark).slice(1), 16) + Math.round(255 * alpha));
  });
  if (strip.width !== pixels) Object.assign(strip, { width: pixels, height: 1 });
  strip.getContext('2d')?.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(strip, gutter, band.top, pixels, band.height);
}
