import type { Value } from '../data/types';
import { clamp } from '../format';
import { Change, Figure } from './figure';

export type Tone = 'compute' | 'memory' | 'plain' | 'baseline';

/** An estimate is hatched. */
export function Bar({ of, most, tone }: { of: Value | undefined; most: number; tone: Tone }) {
  const width = of && most > 0 ? clamp((100 * of.value) / most, 0, 100) : 0;
  return <span class={`bar ${tone}`}>{of && <span class={of.origin} style={{ width: `${width}%` }} />}</span>;
}

export interface BarRow {
  label: string;
  tip?: string;
  value: Value | undefined;
  base?: Value;
  tone: Tone;
}

interface BarListProps {
  rows: BarRow[];
  unit: string;
  /** By default, the largest value. */
  most?: number;
  large?: boolean;
}

export function BarList({ rows, unit, most, large }: BarListProps) {
  const hasBaseline = rows.some((row) => row.base);
  const end = most ?? Math.max(...rows.flatMap((row) => [row.value?.value ?? 0, row.base?.value ?? 0]));
  return (
    <div class={`bars ${large ? 'large' : unit ? '' : 'counts'} ${hasBaseline ? 'compared' : ''}`}>
      {rows.map(({ label, tip, value, base, tone }) => (
        <div key={label} data-tip={tip} tabIndex={tip ? 0 : undefined}>
          <span class="label">{label}</span>
          <span class="tracks">
            <Bar of={value} most={end} tone={tone} />
            {hasBaseline && <Bar of={base} most={end} tone="baseline" />}
          </span>
          <Figure of={value} unit={unit} />
          {hasBaseline && (
            <span>
              <Change now={value} base={base} unit={unit} />
            </span>
          )}
        </div>
      ))}
    </div>
  );
}
