// What tiles hold. src/report/tile.h explains them.
import type { EventKey, Kind, PackedTile } from './timeline_types';

export interface Mark extends EventKey {
  start: number;
  end: number;
  /** Above 1, this stands for several events, and its name and key are those of one of them. */
  count: number;
  busy: number;
  name: string;
  /** Its place in the list of kernels, or -1. */
  kernel: number;
}

export const rootLevel = 31;
const numbersInMark = 7;

export function unpack({ marks: numbers, names, kernels }: PackedTile): Mark[] {
  const marks: Mark[] = [];
  for (let at = 0; at < numbers.length; at += numbersInMark) {
    const [start = 0, length = 0, count = 1, busy = 0, kind = 0, id = 0, name = 0] = numbers.slice(
      at,
      at + numbersInMark,
    );
    const end = start + length;
    marks.push({
      start,
      end,
      count,
      busy,
      kind: kind as Kind,
      id,
      name: names[name] ?? '',
      kernel: kernels[name] ?? -1,
    });
  }
  return marks;
}

/** Text in double quotes is a whole name. Case makes no difference. */
export function nameTest(text: string): (name: string) => boolean {
  const [, whole] = /^"(.+)"$/s.exec(text.toLowerCase()) ?? [];
  const part = text.toLowerCase();
  return (name) => (whole === undefined ? name.toLowerCase().includes(part) : name.toLowerCase() === whole);
}

/** `kernels` are those that match by their signatures too. */
export function markTest(text: string, kernels: number[]): (mark: Mark) => boolean {
  const [matches, places, known] = [nameTest(text), new Set(kernels), new Map<string, boolean>()];
  return ({ name, kernel }) => {
    if (!known.has(name)) known.set(name, matches(name));
    return places.has(kernel) || known.get(name) === true;
  };
}
