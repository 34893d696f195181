// The canvas's colours, which styles/theme.css defines. Position and labels say all that they do, so none is needed.
import { Kind } from '../../data/types';

const names = [
  'text',
  'faint',
  'line',
  'surface',
  'sunken',
  'accent',
  'on-mark',
  'call',
  'upload',
  'download',
  'copy',
] as const;

type Name = (typeof names)[number];
export type Palette = Record<Name | 'font', string> & { kernels: string[]; ranges: string[] };

export function readPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  const read = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const singles = Object.fromEntries(names.map((name) => [name, read(name)])) as Record<Name, string>;
  return { ...singles, font: read('sans'), kernels: read('kernels').split(/\s+/), ranges: read('ranges').split(/\s+/) };
}

const shades = new Map<string, number>();

function shadeOf(colours: string[], name: string): string {
  let hash = shades.get(name);
  if (hash === undefined) {
    hash = 0;
    for (let index = 0; index < name.length; ++index) hash = (hash * 31 + name.charCodeAt(index)) % 9973;
    shades.set(name, hash);
  }
  return colours[hash % colours.length] ?? '';
}

export function colourOf(palette: Palette, kind: Kind, name: string): string {
  if (kind === Kind.Launch) return shadeOf(palette.kernels, name);
  if (kind === Kind.Range) return shadeOf(palette.ranges, name);
  if (kind === Kind.Call) return palette.call;
  return name === 'host to device' ? palette.upload : name === 'device to host' ? palette.download : palette.copy;
}
