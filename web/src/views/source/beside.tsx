// The baseline's source beside the launch's, with the same counts on one scale.
import { Empty, Failure } from '../../components/basics';
import type { FilePair } from '../../data/diff_types';
import { useResource } from '../../data/hooks';
import type { Baseline } from '../../data/selection';
import type { Code, Launch, Line } from '../../data/types';
import { adjust, usePageState } from '../../state';
import type { Choice } from './choice';
import { columnIn } from './columns';
import { LinesPane } from './panes';

/** The other side's line for one of side 0, the launch, or of side 1. */
function counterpart(pair: FilePair | undefined, side: 0 | 1, line: number): number | undefined {
  const run = pair?.common.find((some) => line >= some[side] && line < some[side] + some[2]);
  return run && line - run[side] + run[side === 0 ? 1 : 0];
}

/** A line that changed goes by the last line before it that did not. */
function nearest(pair: FilePair, line: number): number {
  const [ours = 1, theirs = 1] = pair.common.findLast(([start]) => start <= line) ?? [];
  const next = pair.common.find(([start]) => start > line)?.[1] ?? Infinity;
  return Math.max(1, Math.min(theirs + line - ours, next - 1));
}

const changeClass = (pair: FilePair | undefined, side: 0 | 1) => (row: Line) =>
  pair?.common.length && counterpart(pair, side, row.line) === undefined ? 'changed' : '';

export function useBeside(
  launch: Launch,
  baseline: Baseline | undefined,
  { shown, file, line, choose }: Choice,
  hottest: number,
) {
  const { other } = usePageState();
  const [report, id] = [baseline?.report, baseline?.data?.code_launch];
  const loaded = useResource<Code>(id === undefined ? undefined : `${report}/code/${id}`);
  const pairs = useResource<FilePair[]>(
    id === undefined ? undefined : `0/beside/${launch.code_launch}/${report}/${id}`,
  ).data;
  const code = loaded.data;
  const spots = (code && columnIn(code, shown.heat)?.hot_lines) ?? [];
  const scale = Math.max(hottest, spots[0]?.count ?? 0);
  const pair = pairs?.find((some) => some.file === file?.id);

  const [otherFile, otherLine] = other?.split('.').map(Number) ?? [];
  const baseFile =
    code?.files.find((some) => some.id === (otherFile ?? pair?.base_file ?? spots[0]?.file)) ?? code?.files[0];
  const linked = pair?.base_file === baseFile?.id ? pair : undefined;
  const following =
    linked && line !== undefined ? nearest(linked, line) : spots.find((spot) => spot.file === baseFile?.id)?.row;
  const onChoose = (chosenFile: number, chosenLine?: number) => {
    const ours = chosenLine && counterpart(linked, 1, chosenLine);
    if (ours) choose({ line: ours });
    else adjust({ other: [chosenFile, chosenLine ?? []].flat().join('.') });
  };
  const error = baseline?.error ?? loaded.error;
  const pane =
    code && baseFile ? (
      <LinesPane
        title={<h2 class="key baseline">Baseline</h2>}
        label="Baseline’s lines"
        lines={`${report}/lines/${id}`}
        {...{ code, shown, onChoose, hottest: scale, file: baseFile, line: otherLine ?? following }}
        classOf={changeClass(linked, 1)}
      />
    ) : (
      <section class="card pane">
        {error && <Failure error={error} />}
        {baseline?.data && (id === undefined || code) && <Empty>The baseline has no counts for its lines.</Empty>}
      </section>
    );
  return { pane, scale, classOf: changeClass(linked, 0) };
}
