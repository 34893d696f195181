import type { ComponentChildren } from 'preact';
import { Figure } from '../../components/figure';
import { Highlighted } from '../../components/highlight';
import { openInEditor } from '../../data/editor';
import { fullLabel } from '../../data/metrics';
import type { Code, CodeFile, Instruction, Line } from '../../data/types';
import { capitalised } from '../../format';
import { type Choice, lineOf, rowOf } from './choice';
import { CodeList, type Note } from './code_list';
import { cellsFor, columnIn, ColumnTitles, type Shown } from './columns';

export const positionText = (code: Code, position: number) =>
  code.language === 'SASS' ? position.toString(16).padStart(4, '0') : String(position);

export const lineText = (code: Code, current: CodeFile | undefined, file: number | undefined, line: number) =>
  file === current?.id ? `line ${line}` : `${code.files.find(({ id }) => id === file)?.name ?? ''}:${line}`;

function Total({ code, shown }: { code: Code; shown: Shown }) {
  return (
    <span class="faint total">
      {capitalised(fullLabel(shown.heat))} in all: <Figure of={columnIn(code, shown.heat)?.total} />
    </span>
  );
}

interface LinesProps {
  title: ComponentChildren;
  label: string;
  /** The key of the launch's lines, without the file. */
  lines: string;
  code: Code;
  shown: Shown;
  hottest: number;
  file: CodeFile;
  line: number | undefined;
  notes?: Note[];
  /** Further classes of a row. */
  classOf: (row: Line, index: number) => string;
  onChoose: (file: number, line?: number) => void;
}

export function LinesPane({
  title,
  label,
  lines,
  code,
  shown,
  hottest,
  file,
  line,
  notes = [],
  classOf,
  onChoose,
}: LinesProps) {
  const cells = cellsFor(code, shown, hottest);
  return (
    <section class="card pane">
      <header>
        {title}
        <select aria-label="File" title={file.path} onChange={(event) => onChoose(Number(event.currentTarget.value))}>
          {code.files.map((some) => (
            <option key={some.id} value={some.id} selected={some === file}>
              {some.name}
            </option>
          ))}
        </select>
        <Total code={code} shown={shown} />
      </header>
      {file.bare_lines && <p class="pane-note">The report does not hold this file’s text.</p>}
      <CodeList<Line>
        key={`${lines}/${file.id}`}
        label={label}
        list={`${lines}/${file.id}`}
        titles={<ColumnTitles shown={shown} />}
        notes={notes}
        current={line === undefined ? undefined : rowOf(file, line)}
        classOf={(row, index) => `${row.line === line ? 'linked' : ''} ${classOf(row, index)}`}
        onChoose={(index) => onChoose(file.id, lineOf(file, index))}
      >
        {(row) => (
          <>
            {cells(row)}
            <span class="number">{row.line}</span>
            <Highlighted text={row.text ?? ''} />
          </>
        )}
      </CodeList>
    </section>
  );
}

interface InstructionsProps {
  launch: number;
  code: Code;
  choice: Choice;
  notes: Note[];
  found: Set<number>;
}

export function InstructionsPane({ launch, code, choice, notes, found }: InstructionsProps) {
  const { shown, file, line, instruction, choose } = choice;
  const cells = cellsFor(code, shown, columnIn(code, shown.heat)?.hot_instructions[0]?.count ?? 1);
  const isOfLine = (row: Instruction) =>
    [[row.file, row.line], ...((shown.includesInlined && row.calls) || [])].some(
      (place) => line !== undefined && place[0] === file?.id && place[1] === line,
    );
  const placeTip = (row: Instruction) => {
    const calls = row.calls?.map((call) => lineText(code, file, ...call)).join(', then at ');
    return capitalised(lineText(code, file, row.file, row.line ?? 0)) + (calls ? `\nInlined at ${calls}.` : '');
  };
  return (
    <section class="card pane instructions">
      <header>
        <h2>{code.language}</h2>
        {code.is_named_by_ptx && <span class="faint">Each is named by the PTX that it came from.</span>}
        {!code.has_text && <span class="faint">The report has these instructions’ offsets, but not their text.</span>}
        {!file && <Total code={code} shown={shown} />}
      </header>
      {code.is_cut_short && (
        <p class="pane-note">Some metrics, files or lines do not fit here. The report’s JSON has them all.</p>
      )}
      <CodeList<Instruction>
        key={launch}
        label="Instructions"
        list={`0/instructions/${launch}`}
        titles={
          <>
            <ColumnTitles shown={shown} />
            {file && <span class="from-line">Line</span>}
          </>
        }
        notes={notes}
        current={instruction}
        classOf={(row, index) =>
          `${index === instruction || isOfLine(row) ? 'linked' : ''} ${found.has(index) ? 'found' : ''}`
        }
        onChoose={(index, row) => {
          choose({ instruction: index });
          openInEditor(code.files.find((some) => some.id === row?.file)?.path, row?.line);
        }}
      >
        {(row) => (
          <>
            {cells(row)}
            {file && (
              <span
                class={row.file === file.id ? 'from-line' : 'from-line elsewhere'}
                data-tip={row.line && placeTip(row)}
              >
                {row.calls && '↳'}
                {row.line}
              </span>
            )}
            <span class="number">{positionText(code, row.position)}</span>
            <Highlighted text={row.text.replace(/\s*\t\s*/g, ' ')} isAssembly />
          </>
        )}
      </CodeList>
    </section>
  );
}
