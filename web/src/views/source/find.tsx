// Searching the source and the instructions, and going to a line.
import { useMemo } from 'preact/hooks';
import { Search } from '../../components/basics';
import { useResource, useRows, useSettled } from '../../data/hooks';
import { textPart } from '../../data/source';
import type { Line, Page } from '../../data/types';
import { clamp, counted, withCommas } from '../../format';
import { adjust, usePageState } from '../../state';
import { type Choice, lineOf, rowOf } from './choice';

function useFound(list: string | false | undefined, text: string) {
  const { data, error } = useResource<Page<number>>(list && text ? `${list}/find/${textPart(text)}` : undefined);
  const set = useMemo(() => new Set(data?.rows), [data]);
  return { rows: data?.rows ?? [], total: data?.total ?? 0, set, isLoading: !!list && !data && !error };
}

/** The matches in the source come before those in the instructions. */
export function useCodeSearch(
  launch: number,
  { file, line, choose }: Choice,
  hasLines: boolean,
  hasInstructions: boolean,
) {
  const state = usePageState();
  const text = useSettled(state.text ?? '');
  const lines = useFound(hasLines && file && `0/lines/${launch}/${file.id}`, text);
  const instructions = useFound(hasInstructions && `0/instructions/${launch}`, text);
  // Each match has a number that gives its order.
  const firstInstruction = 2 ** 32;
  const all = [...lines.rows, ...instructions.rows.map((index) => firstInstruction + index)];
  const now = state.instruction ? firstInstruction + Number(state.instruction) : file && line ? rowOf(file, line) : -1;
  const step = (forward: boolean) => {
    const next = forward
      ? (all.find((match) => match > now) ?? all[0])
      : (all.findLast((match) => match < now) ?? all.at(-1));
    if (next === undefined) return;
    choose(file && next < firstInstruction ? { line: lineOf(file, next) } : { instruction: next - firstInstruction });
  };
  const [total, place] = [lines.total + instructions.total, all.indexOf(now) + 1];
  const status = !total
    ? 'No match.'
    : place
      ? `${withCommas(place)} of ${withCommas(total)}`
      : counted(total, 'match', 'matches');
  const field = (
    <Search
      label="Search the code"
      text={state.text}
      onChange={(typed) => adjust({ text: typed })}
      onStep={step}
      status={text && !lines.isLoading && !instructions.isLoading ? status : ''}
    />
  );
  return { field, lines: lines.set, instructions: instructions.set };
}

export function GoToLine({ launch, choice: { file, choose } }: { launch: number; choice: Choice }) {
  const total = useRows<Line>(file && `0/lines/${launch}/${file.id}`, 0, 0).data?.total ?? 1;
  if (!file) return null;
  const onKeyDown = (event: KeyboardEvent) => {
    const input = event.currentTarget as HTMLInputElement;
    if (event.key !== 'Enter' || !/^\d+$/.test(input.value.trim())) return;
    const wanted = Number(input.value);
    const bare = file.bare_lines;
    choose({ line: bare ? (bare.find((line) => line >= wanted) ?? bare.at(-1)) : clamp(wanted, 1, total) });
    input.value = '';
    document.querySelector<HTMLElement>('.code-list')?.focus();
  };
  return (
    <input class="go-to" aria-label="Go to line" placeholder="Go to line" inputMode="numeric" onKeyDown={onKeyDown} />
  );
}
