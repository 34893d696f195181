// Numbers for people, as the terminal writes them: an estimate is marked with ~ and has two digits.
import type { Origin, Shape, Value } from './data/types';

const grouped = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const timeUnits = ['ns', 'µs', 'ms', 's'];
const byteUnits = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

export const withCommas = (count: number) => grouped.format(count);
const rounded = (number: number, digits: number) => Number(number.toPrecision(digits));

function scaled(number: number, digits: number, step: number, units: string[]): string {
  let unit = 0;
  for (; Math.abs(rounded(number, digits)) >= 1000 && unit + 1 < units.length; ++unit) number /= step;
  const text = Math.abs(rounded(number, digits)) >= 10 ** (digits - 1) || (unit === 0 && Number.isInteger(number));
  return `${text ? withCommas(rounded(number, digits)) : number.toPrecision(digits)} ${units[unit] ?? ''}`.trim();
}

export const timeText = (nanoseconds: number, digits = 3) => scaled(nanoseconds, digits, 1000, timeUnits);
export const bytesText = (bytes: number, digits = 3) => scaled(bytes, digits, 1024, byteUnits);

/** "1.05 M", for where there is little room. */
export const briefCount = (count: number, digits = 3) => scaled(count, digits, 1000, ['', 'k', 'M', 'G', 'T', 'P']);

function plainText(number: number, unit: string, digits: number): string {
  switch (unit) {
    case 'ns':
      return timeText(number, digits);
    case 'bytes':
      return bytesText(number, digits);
    case 'bytes/s':
      return `${bytesText(number, digits)}/s`;
    case 'FLOP/s':
      return scaled(number / 1e6, digits, 1000, ['MFLOP/s', 'GFLOP/s', 'TFLOP/s', 'PFLOP/s']);
    case 'FLOP/B':
      return `${plainText(number, '', digits)} FLOP/B`;
    case 'percent':
      return number > 0 && number < 0.5 ? '<1 %' : `${withCommas(number)} %`;
    case 'exact percent':
      return `${Math.abs(number) >= 1 && digits > 2 ? number.toFixed(2) : rounded(number, digits)} %`;
    case 'Hz':
      return scaled(number, digits, 1000, ['Hz', 'kHz', 'MHz', 'GHz']);
    case '1/s':
      return scaled(number, digits, 1000, ['/s', 'k/s', 'M/s', 'G/s', 'T/s', 'P/s']);
    case 'brief':
      return briefCount(number, digits);
    default:
      if (digits < 3) number = rounded(number, digits);
      return Math.abs(number) >= 100 || Number.isInteger(number) ? withCommas(number) : String(rounded(number, 3));
  }
}

/** `unit` is one of the catalogue's, "exact percent", "Hz", or "brief" for a count. */
export function valueText({ value, origin }: Value, unit = ''): string {
  return origin === 'estimated'
    ? plainText(value, unit, 2).replace(/^<?/, '$&~').replace('<', 'under ')
    : plainText(value, unit, 3);
}

/** A place on the timeline, to within `step`, in the unit that suits `scale`. */
export function momentText(time: number, step: number, scale: number): string {
  const power = clamp(Math.floor(Math.log10(scale) / 3), 0, 3);
  const decimals = Math.max(0, 3 * power - Math.floor(Math.log10(step)));
  return `${(time / 1000 ** power).toFixed(decimals)} ${timeUnits[power] ?? ''}`;
}

export const originMeanings: Record<Origin, string> = {
  measured: 'Measured on a GPU.',
  simulated: 'Counted by executing the kernel’s PTX on the CPU.',
  estimated: 'From a model, and so only approximate.',
};

/** A result is no surer than its least sure input. */
export function weakest(...origins: Origin[]): Origin {
  return origins.includes('estimated') ? 'estimated' : origins.includes('simulated') ? 'simulated' : 'measured';
}

export const speedupText = (speedup: number) => `~${speedup < 9.95 ? speedup.toFixed(1) : rounded(speedup, 2)}×`;
export const shapeText = (shape: Shape) => (shape[0] ? shape.join(' × ').replace(/( × 1)+$/, '') : 'not known');
export const counted = (count: number, one: string, many = `${one}s`) =>
  `${withCommas(count)} ${count === 1 ? one : many}`;
export const fileName = (path: string) => path.replace(/^.*[/\\]/, '');
/** A name such as cudaMalloc stays as it is. */
export const capitalised = (text: string) => text.replace(/^[a-z](?=[a-z]*\b)/, (letter) => letter.toUpperCase());
export const clamp = (number: number, least: number, most: number) => Math.min(Math.max(number, least), most);
