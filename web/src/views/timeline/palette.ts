// The canvas's colours, which styles/theme.css defines. Position and labels say all that they do, so none is needed.
import type { Mark } from '../../data/marks';
import { Kind } from '../../data/timeline_types';

const names = [
  ...(['text', 'faint', 'line', 'surface', 'sunken', 'accent', 'bug', 'on-mark'] as const),
  ...(['call', 'upload', 'download', 'copy', 'busy', 'overlapped', 'exposed'] as const),
];

type Name = (typeof names)[number];
export type Palette = Record<Name | 'font', string> & {
  /** As #rrggbb. */
  colourOf: (mark: Mark) => string;
};

const goldenRatio = 0.618034;

/** Each kernel has a hue of its own, between green and violet, and those that take the most time differ most. */
function kernelColour(place: number, lightness: number): string {
  const hue = 140 + 150 * ((0.47 + place * goldenRatio) % 1);
  // Blue looks darker than green, and the labels are dark.
  const light = lightness + 0.07 * (((place + 1) % 3) - 1) + 0.1 * Math.min(1, (hue - 140) / 90);
  const channel = (offset: number) => {
    const turn = (offset + hue / 30) % 12;
    const value = light - 0.72 * Math.min(light, 1 - light) * Math.max(-1, Math.min(turn - 3, 9 - turn, 1));
    return Math.round(255 * value)
      .toString(16)
      .padStart(2, '0');
  };
  return `#${channel(0)}${channel(8)}${channel(4)}`;
}

function hashOf(name: string): number {
  let hash = 0;
  for (let index = 0; index < name.length; ++index) hash = (hash * 31 + name.charCodeAt(index)) % 9973;
  return hash;
}

export function readPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  const read = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const singles = Object.fromEntries(names.map((name) => [name, read(name)])) as Record<Name, string>;
  const [ranges, lightness] = [read('ranges').split(/\s+/), Number(read('kernel-lightness'))];
  const known = new Map<string | number, string>();
  const colourOf = ({ kind, name, kernel }: Mark) => {
    if (kind === Kind.Call) return singles.call;
    if (kind !== Kind.Launch && kind !== Kind.Range)
      return name === 'host to device' ? singles.upload : name === 'device to host' ? singles.download : singles.copy;
    const key = kind === Kind.Launch ? kernel : name;
    let colour = known.get(key);
    if (colour === undefined) {
      colour = kind === Kind.Launch ? kernelColour(kernel, lightness) : (ranges[hashOf(name) % ranges.length] ?? '');
      known.set(key, colour);
    }
    return colour;
  };
  return { ...singles, font: read('sans'), colourOf };
}
