// The counts to the left of each line and instruction.
import { Figure } from '../../components/figure';
import { stallsBySamples } from '../../data/metric_names';
import { explanation, fullLabel, metricInfo } from '../../data/metrics';
import type { Code, CodeColumn, Counted } from '../../data/types';
import { capitalised } from '../../format';
import { adjust, listIn } from '../../state';

const stallsName = 'stalls';
const mostExtras = 6;
const colouredStalls = 4;

const reasonOf = ({ name }: CodeColumn) => metricInfo(stallsBySamples.get(name) ?? '');
const isStall = (column: CodeColumn) => reasonOf(column).part === 'stalls';
const hasCounts = ({ total }: CodeColumn) => total.value > 0;

/** Columns by name, so that two runs can show the same. */
export interface Shown {
  heat: string;
  /** Metrics, and perhaps "stalls". */
  extras: string[];
  includesInlined: boolean;
}

export function shownIn(
  code: Code,
  heat: string | undefined,
  extras: string | undefined,
  includesInlined: boolean,
): Shown {
  const has = (name: string | undefined) =>
    code.columns.some((column) => hasCounts(column) && (name === stallsName ? isStall(column) : name === column.name));
  const main = [heat, ...code.shown].find(has) ?? '';
  const wanted =
    extras === undefined ? [...code.shown.filter((name) => name !== main).slice(0, 1), stallsName] : listIn(extras);
  return { heat: main, extras: wanted.filter((name) => name !== main && has(name)), includesInlined };
}

export const columnIn = (code: Code, name: string) => code.columns.find((column) => column.name === name);
const titleOf = (name: string) => (name === stallsName ? 'Main stall' : capitalised(fullLabel(name)));

export function ColumnPickers({ code, shown }: { code: Code; shown: Shown }) {
  const names = code.columns.filter(hasCounts).map(({ name }) => name);
  const others = names.filter((name) => name !== shown.heat);
  if (code.columns.some((column) => isStall(column) && hasCounts(column))) others.unshift(stallsName);
  const toggle = (name: string) => {
    const extras = shown.extras.includes(name) ? shown.extras.filter((some) => some !== name) : [...shown.extras, name];
    adjust({ columns: extras.join() || 'none' });
  };
  return (
    <>
      <label data-tip={explanation(shown.heat)}>
        Heat by{' '}
        <select onChange={(event) => adjust({ heat: event.currentTarget.value })}>
          {names.map((name) => (
            <option key={name} value={name} selected={name === shown.heat}>
              {fullLabel(name)}
            </option>
          ))}
        </select>
      </label>
      <details class="menu">
        <summary class="button">Columns ▾</summary>
        <div class="card">
          {others.map((name) => (
            <label key={name}>
              <input
                type="checkbox"
                checked={shown.extras.includes(name)}
                disabled={!shown.extras.includes(name) && shown.extras.length >= mostExtras}
                onChange={() => toggle(name)}
              />
              {titleOf(name)}
            </label>
          ))}
        </div>
      </details>
    </>
  );
}

export function ColumnTitles({ shown: { heat, extras } }: { shown: Shown }) {
  const stallsTip = 'Main stall\nWhat warps wait for most here. The bar has the share of each reason.';
  return (
    <>
      {[heat, ...extras].map((name, index) => (
        <span
          key={name}
          class={index === 0 ? 'heat' : name === stallsName ? 'stalls' : 'extra'}
          data-tip={name === stallsName ? stallsTip : explanation(name)}
        >
          <span>{titleOf(name)}</span>
        </span>
      ))}
    </>
  );
}

/** Gives a function that draws a row's cells. A full bar of heat is `hottest`. */
export function cellsFor(code: Code, { heat, extras, includesInlined }: Shown, hottest: number) {
  const stalls = code.columns.filter(isStall).sort((left, right) => right.total.value - left.total.value);
  const inlinedIn = (row: Counted, column: CodeColumn) =>
    (includesInlined ? row.inlined?.[code.columns.indexOf(column)] : 0) ?? 0;
  const countIn = (row: Counted, column: CodeColumn) =>
    (row.counts?.[code.columns.indexOf(column)] ?? 0) + inlinedIn(row, column);
  const percent = (part: number, whole: number) => `${Math.round((100 * part) / whole) || '<1'} %`;

  const stallCell = (row: Counted) => {
    const parts = stalls
      .map((column, place) => ({ column, place, count: countIn(row, column) }))
      .filter(({ count }) => count);
    const all = parts.reduce((sum, { count }) => sum + count, 0);
    const texts = parts
      .toSorted((left, right) => right.count - left.count)
      .map(({ column, count }) => `${percent(count, all)} ${reasonOf(column).label.replace(/^(the|its|a) /, '')}`);
    const origin = stalls[0]?.total.origin;
    return (
      <span class="stalls" data-tip={all ? `Warps wait for, ${origin}\n${texts.slice(0, 5).join(', ')}` : undefined}>
        <span>{origin === 'estimated' ? texts[0]?.replace(/^/, '~') : texts[0]}</span>
        <span class="reasons">
          {parts.map(({ place, count }) => (
            <i key={place} class={`reason-${Math.min(place, colouredStalls)}`} style={{ flex: count / all }} />
          ))}
        </span>
      </span>
    );
  };

  const cell = (row: Counted, name: string) => {
    if (name === stallsName) return stallCell(row);
    const column = columnIn(code, name);
    const count = column ? countIn(row, column) : 0;
    if (!column || !count) return <span class={name === heat ? 'heat' : 'extra'} />;
    const figure = <Figure of={{ value: count, origin: column.total.origin }} unit="brief" />;
    if (name !== heat) return <span class="extra">{figure}</span>;
    const inlined = inlinedIn(row, column);
    const share = (part: number) => Math.min(1, part / hottest);
    return (
      <span class="heat" style={{ '--heat': share(count - inlined), '--with-inlined': inlined && share(count) }}>
        {inlined > 0 && (
          <span
            class="inlined"
            data-tip={`Inlined\n${percent(inlined, count)} of this is in the code that this line calls.`}
          >
            ↳
          </span>
        )}
        {figure}
        <span class="share">{percent(count, column.total.value)}</span>
      </span>
    );
  };
  return (row: Counted) => <>{[heat, ...extras].map((name) => cell(row, name))}</>;
}
