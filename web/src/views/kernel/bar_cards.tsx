// The cards whose charts are lists of bars.
import { BarList, type BarRow } from '../../components/bars';
import { Absent, Card } from '../../components/basics';
import * as names from '../../data/metric_names';
import { metricInfo } from '../../data/metrics';
import type { Launch } from '../../data/types';
import { barRow, distinctLoads, FigureList, type Compared, sectionOf } from './figures';

const mostUnits = 8;
const mostStalls = 8;
const mostOpcodes = 10;

export function SpeedOfLight(pair: Compared) {
  const { launch } = pair;
  const isWhole = (name: string) => name === names.computeThroughput || name === names.memoryThroughput;
  const units = distinctLoads(launch)
    .filter(({ metric }) => !isWhole(metric))
    .slice(0, mostUnits);
  if (launch.loads.length === 0) return null;
  return (
    <Card title="Speed of light" summary={sectionOf(launch, 'speed-of-light').summary}>
      <BarList
        large
        unit="percent"
        most={100}
        rows={[
          barRow(pair, names.computeThroughput, 'compute', 'compute'),
          barRow(pair, names.memoryThroughput, 'memory', 'memory'),
        ]}
      />
      {units.length > 0 && <h3>The busiest units, against their peaks</h3>}
      <BarList
        unit="percent"
        most={100}
        rows={units.map(({ metric, name, is_compute }) =>
          barRow(pair, metric, is_compute ? 'compute' : 'memory', name),
        )}
      />
    </Card>
  );
}

export function Stalls(pair: Compared) {
  const { launch } = pair;
  const { summary, metrics } = sectionOf(launch, 'scheduler');
  const isStall = (name: string) => metricInfo(name).part === 'stalls';
  const stalls = metrics.filter(isStall).slice(0, mostStalls);
  if (stalls.length === 0) {
    return <Absent title="Stalls">They were not collected for this launch.</Absent>;
  }
  return (
    <Card title="Stalls" summary={summary}>
      <h3>Cycles that a warp waits for each instruction, by the main reasons</h3>
      <BarList unit="cycles" rows={stalls.map((name) => barRow(pair, name, 'plain'))} />
      <FigureList {...pair} names={metrics.filter((name) => !isStall(name))} />
    </Card>
  );
}

function opcodeRows({ instruction_mix: mix }: Launch, baseMix: Launch['instruction_mix'] = []): BarRow[] {
  // PTX and SASS share no opcodes, so a baseline in the other language would be all zeros.
  const like = baseMix.find(({ opcode }) => mix.some((ours) => ours.opcode === opcode));
  const baseCount = (opcode: string) => baseMix.find((other) => other.opcode === opcode)?.warp_instructions ?? 0;
  return mix.slice(0, mostOpcodes).map(({ opcode, warp_instructions: value, origin }) => ({
    label: opcode,
    value: { value, origin },
    base: like && { value: baseCount(opcode), origin: like.origin },
    tone: /^(ld|st|atom|red|tex|cp)/i.test(opcode) ? 'memory' : 'compute',
  }));
}

export function InstructionMix(pair: Compared) {
  const { launch, base } = pair;
  const { metrics } = sectionOf(launch, 'instructions');
  const inPart = (part: string) => metrics.filter((name) => metricInfo(name).part === part);
  const pipeRow = (name: string) => barRow(pair, name, /lsu|tex/.test(name) ? 'memory' : 'compute');
  const charts: [string, BarRow[]][] = [
    [
      `Warp instructions, by opcode${launch.instruction_mix.length > mostOpcodes ? `: the ${mostOpcodes} most frequent` : ''}`,
      opcodeRows(launch, base?.instruction_mix),
    ],
    ['Warp instructions, by pipe', inPart('by pipe').map(pipeRow)],
    ['Floating-point instructions, of all threads', inPart('floating point').map(pipeRow)],
  ];
  const [heading, rows = []] = charts.find(([, some]) => some.some(({ value }) => value?.value)) ?? [];
  if (rows.length + metrics.length === 0) return null;
  return (
    <Card title="Instruction mix">
      {heading && <h3>{heading}</h3>}
      <BarList unit="" rows={rows} />
      <FigureList {...pair} names={inPart('')} />
    </Card>
  );
}
