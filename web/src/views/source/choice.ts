// The file, line and instruction that are selected, and the count that heats them.
import { useLast, useRows } from '../../data/hooks';
import type { Code, CodeFile, Instruction, Launch, Line } from '../../data/types';
import { adjust, type Changes, numberIn, usePageState } from '../../state';
import { columnIn, type Shown, shownIn } from './columns';

export const rowOf = (file: CodeFile, line: number) => (file.bare_lines ? file.bare_lines.indexOf(line) : line - 1);
export const lineOf = (file: CodeFile, row: number) => file.bare_lines?.[row] ?? row + 1;

export interface Choice {
  shown: Shown;
  file: CodeFile | undefined;
  line: number | undefined;
  instruction: number | undefined;
  /** Takes a file and a line, or an instruction. */
  choose: (changes: Changes) => void;
}

export function useChoice(launch: Launch, code: Code): Choice {
  const state = usePageState();
  const id = launch.code_launch ?? launch.id;
  const advice = launch.advice.find((some) => some.id === state.advice && some.line === numberIn(state.line));
  const shown = shownIn(code, state.heat ?? advice?.metric, state.columns, state.inlined !== 'no');
  const column = columnIn(code, shown.heat);

  const chosen = numberIn(state.instruction);
  const loaded = useRows<Instruction>(chosen === undefined ? undefined : `0/instructions/${id}`, chosen ?? 0, 1);
  const ofChosen = useLast(loaded.data?.at(chosen ?? -1), chosen !== undefined);
  // A bug comes before the hottest line.
  const bug = launch.bugs[0]?.places?.find((place) => place.instruction_index !== undefined);
  const fileId = ofChosen?.file ?? numberIn(state.file) ?? bug?.file_id ?? column?.hot_lines[0]?.file;
  const file = code.files.find((some) => some.id === fileId) ?? code.files[0];
  const firstLine =
    bug && bug.file_id === file?.id ? bug.line : column?.hot_lines.find((spot) => spot.file === file?.id)?.row;
  const line = chosen === undefined ? (numberIn(state.line) ?? firstLine) : ofChosen?.line;

  const row = file && line !== undefined ? rowOf(file, line) : -1;
  const { hottest } = useRows<Line>(file && `0/lines/${id}/${file.id}`, row, 1).data?.at(row) ?? {};
  const ofLine = column && hottest && (hottest[code.columns.indexOf(column)] ?? hottest.at(-1));
  const ofBug = bug && (!file || (bug.line === line && bug.file_id === file.id)) ? bug.instruction_index : undefined;
  const instruction =
    chosen ?? advice?.instruction_index ?? ofBug ?? (file ? ofLine : column?.hot_instructions[0]?.row);

  const cleared = { line: undefined, instruction: undefined, advice: undefined, other: undefined };
  const choose = (changes: Changes) => adjust({ ...cleared, file: file?.id, heat: shown.heat, ...changes });
  return { shown, file, line, instruction, choose };
}
