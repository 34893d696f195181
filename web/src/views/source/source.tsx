import { Empty, Link, When } from '../../components/basics';
import { openInEditor } from '../../data/editor';
import { useResource } from '../../data/hooks';
import { useBaseline } from '../../data/selection';
import type { Code, HotSpot, Launch } from '../../data/types';
import { useKeys } from '../../help';
import { adjust, toLaunch, usePageState } from '../../state';
import { LaunchCommand, LaunchPicker, LibraryCallNotice, WithLaunch } from '../kernel/launch_header';
import { useBeside } from './beside';
import { type Choice, useChoice } from './choice';
import { columnIn, ColumnPickers } from './columns';
import { GoToLine, useCodeSearch } from './find';
import { notesFor } from './notes';
import { InstructionsPane, LinesPane, lineText, positionText } from './panes';

const mostHotSpotButtons = 4;

function HotSpots({ code, choice: { shown, file, line, instruction, choose } }: { code: Code; choice: Choice }) {
  const column = columnIn(code, shown.heat);
  const spots = (file ? column?.hot_lines : column?.hot_instructions) ?? [];
  const toSpot = (spot: HotSpot | undefined) =>
    spot && choose(file ? { file: spot.file, line: spot.row } : { instruction: spot.row });
  const current = spots.findIndex((spot) =>
    file ? spot.file === file.id && spot.row === line : spot.row === instruction,
  );
  useKeys([
    [['n'], () => toSpot(spots[(current + 1) % spots.length])],
    [['p'], () => toSpot(spots.at(Math.max(0, current) - 1))],
    [['g'], () => document.querySelector<HTMLElement>('.go-to')?.focus()],
  ]);
  return (
    <>
      <span class="faint">Hottest</span>
      <span class="segments hot-spots">
        {spots.slice(0, mostHotSpotButtons).map((spot, index) => (
          <button key={index} aria-pressed={index === current} onClick={() => toSpot(spot)}>
            {file ? lineText(code, file, spot.file, spot.row) : positionText(code, spot.position)}
          </button>
        ))}
      </span>
    </>
  );
}

function Panes({ launch, code }: { launch: Launch; code: Code }) {
  const id = launch.code_launch ?? launch.id;
  const choice = useChoice(launch, code);
  const { shown, file, line, choose } = choice;
  const baseline = useBaseline(launch);
  const layouts = Object.entries({
    both: `CUDA and ${code.language}`,
    lines: 'CUDA',
    instructions: code.language,
    ...(baseline.pair.data !== null && { baseline: 'Beside the baseline' }),
  });
  const { panes } = usePageState();
  const layout = !file ? 'instructions' : (layouts.find(([name]) => name === panes)?.[0] ?? 'both');
  const [hasLines, hasInstructions] = [layout !== 'instructions', layout === 'both' || layout === 'instructions'];
  const search = useCodeSearch(id, choice, hasLines, hasInstructions);
  const hottest = columnIn(code, shown.heat)?.hot_lines[0]?.count ?? 1;
  const beside = useBeside(launch, layout === 'baseline' ? baseline : undefined, choice, hottest);
  if (!shown.heat) return <Empty>This launch has no counts for its instructions.</Empty>;

  const { lineNotes, instructionNotes } = notesFor(launch, file);
  return (
    <>
      <div class="toolbar measures">
        <ColumnPickers code={code} shown={shown} />
        {code.has_inlined && (
          <label
            class="check"
            data-tip={'Inlined calls\nAdds to each line the counts of the code that it calls, marked ↳.'}
          >
            <input
              type="checkbox"
              checked={shown.includesInlined}
              onChange={() => adjust({ inlined: shown.includesInlined ? 'no' : undefined })}
            />
            With inlined calls
          </label>
        )}
        <span class="spacer" />
        {file && (
          <span class="segments">
            {layouts.map(([name, title]) => (
              <button key={name} aria-pressed={name === layout} onClick={() => adjust({ panes: name })}>
                {title}
              </button>
            ))}
          </span>
        )}
      </div>
      <div class="toolbar">
        {search.field}
        <GoToLine launch={id} choice={choice} />
        <span class="spacer" />
        <HotSpots code={code} choice={choice} />
      </div>
      {id !== launch.id && (
        <p class="notice">
          These counts are those of <Link to={toLaunch(id)}>launch {id}</Link>, since launch {launch.id} has none for
          its instructions.
        </p>
      )}
      {!file && <p class="notice">{launch.lines_hint}</p>}
      <div class={`panes ${layout}`}>
        {file && hasLines && (
          <LinesPane
            title={<h2>CUDA</h2>}
            label="Source lines"
            lines={`0/lines/${id}`}
            {...{ code, shown, file, line, hottest: beside.scale, notes: lineNotes }}
            classOf={(row, index) => `${beside.classOf(row)} ${search.lines.has(index) ? 'found' : ''}`}
            onChoose={(chosenFile, chosenLine) => {
              choose({ file: chosenFile, line: chosenLine });
              openInEditor(file.path, chosenLine);
            }}
          />
        )}
        {hasInstructions && (
          <InstructionsPane launch={id} {...{ code, choice }} notes={instructionNotes} found={search.instructions} />
        )}
        {layout === 'baseline' && beside.pane}
      </div>
    </>
  );
}

function NoCounts({ launch }: { launch: Launch }) {
  if (launch.library_call) return <LibraryCallNotice />;
  return (
    <section class="notice" aria-label="No counts">
      <p>
        <b>This kernel has no counts for its lines or instructions.</b> {launch.lines_hint} Collect the counts with:
      </p>
      <LaunchCommand launch={launch} />
    </section>
  );
}

// The picker stays in place while the code loads, and so keeps the keyboard's focus.
function LaunchSource({ launch }: { launch: Launch }) {
  const code = useResource<Code>(launch.code_launch === undefined ? undefined : `0/code/${launch.code_launch}`);
  return (
    <>
      <LaunchPicker label="Kernel" report={0} launch={launch} choose={toLaunch} />
      {launch.code_launch === undefined ? (
        <NoCounts launch={launch} />
      ) : (
        <When loaded={code}>{(data) => <Panes key={launch.code_launch} launch={launch} code={data} />}</When>
      )}
    </>
  );
}

export function SourceView() {
  return <WithLaunch>{(launch) => <LaunchSource launch={launch} />}</WithLaunch>;
}
