// Every number that comes from a run is drawn here, so that none lacks its origin.
import type { TimeDifference } from '../data/diff_types';
import type { Origin, Value } from '../data/types';
import { capitalised, counted, momentText, originMeanings, valueText } from '../format';

// An estimate has its ~ instead. A bare letter would read as a unit.
const originMarks: Record<Origin, string> = { measured: '[M]', simulated: '[S]', estimated: '' };

export function Figure({ of, unit }: { of: Value | undefined; unit?: string }) {
  if (!of) return <span class="figure unknown">–</span>;
  return (
    <span class={`figure ${of.origin}`} data-tip={`${capitalised(of.origin)}\n${originMeanings[of.origin]}`}>
      {valueText(of, unit)}
    </span>
  );
}

/** A place on the timeline, in the unit of an axis that ends at `scale`. */
export function Moment({ time, origin, scale }: { time: number; origin: Origin; scale: number }) {
  return (
    <span class={`figure ${origin}`}>
      {origin === 'estimated' && '~'}
      {momentText(time, scale < 1e6 ? 1 : 1000, scale)}
    </span>
  );
}

/** The same as Figure within SVG text. */
export function SvgFigure({ of, unit }: { of: Value; unit?: string }) {
  return (
    <>
      {valueText(of, unit)}
      <tspan class={`origin-mark ${of.origin}`} dx="3">
        {originMarks[of.origin]}
      </tspan>
    </>
  );
}

export function changeText(now: Value, base: Value, unit = ''): string {
  const difference = now.value - base.value;
  const mark = now.origin === 'estimated' || base.origin === 'estimated' ? '~' : '';
  const arrow = difference > 0 ? '▲' : '▼';
  if (difference === 0) return 'same';
  const points = Math.round(Math.abs(difference));
  if (unit === 'percent') return `${arrow} ${points === 0 ? '<1 pt' : mark + counted(points, 'pt')}`;
  if (base.value === 0 || now.value === 0) return `${arrow} ${now.value === 0 ? 'to' : 'from'} 0`;
  const ratio = now.value / base.value;
  const percent = Math.round(Math.abs(100 * (ratio - 1)));
  if (ratio < 2 && ratio > 0.1) return `${arrow} ${percent === 0 ? '<1' : mark + String(percent)} %`;
  return `${arrow} ${mark}${valueText({ value: Number(Math.max(ratio, 1 / ratio).toPrecision(2)), origin: 'measured' })}×`;
}

/** How a figure differs from the baseline's. It does not say whether that is by chance, or for the better. */
export function Change({ now, base, unit }: { now: Value | undefined; base: Value | undefined; unit?: string }) {
  if (!now || !base) return null;
  const text = changeText(now, base, unit);
  const isLike = now.origin === base.origin && !(now.varies && base.varies);
  const caution = isLike
    ? ''
    : now.origin === base.origin
      ? ' Both are order-dependent, so the change may come from the order of blocks alone.'
      : ` This figure is ${now.origin}, so the change may come from the method alone.`;
  return (
    <span
      class={text === 'same' ? 'change same' : 'change'}
      data-tip={`Baseline\n${valueText(base, unit)}, ${base.origin}.${caution}`}
    >
      {text}
      {!isLike && ' ?'}
    </span>
  );
}

/** The analysis's verdict on a time. */
export function TimeChange({ of: { a, b, verdict } }: { of: TimeDifference }) {
  const hasMoved = verdict === 'faster' || verdict === 'slower';
  return (
    <span class={`change ${hasMoved ? verdict : 'same'}`} data-tip={`Baseline\n${valueText(a, 'ns')}, ${a.origin}.`}>
      {hasMoved ? changeText(b, a) : verdict}
    </span>
  );
}

export const meaningOfOrderDependence =
  'Its counts and time vary from run to run with the order in which blocks reach a lock, a spin wait or a work queue.';

export function OrderTag({ of }: { of: Value | undefined }) {
  if (!of?.varies) return null;
  return (
    <span class="tag" data-tip={`Order-dependent\n${meaningOfOrderDependence}`}>
      order-dependent
    </span>
  );
}

export function OriginLegend() {
  return (
    <div class="origins">
      {(['measured', 'simulated', 'estimated'] as const).map((origin) => (
        <span key={origin} class={`figure ${origin}`} data-tip={`${capitalised(origin)}\n${originMeanings[origin]}`}>
          {origin === 'estimated' ? '~estimated' : origin}
        </span>
      ))}
    </div>
  );
}
