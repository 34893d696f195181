import { useRef } from 'preact/hooks';
import { Card, Stat } from '../../components/basics';
import { Change, Figure } from '../../components/figure';
import { useSize } from '../../components/size';
import { useResource } from '../../data/hooks';
import * as names from '../../data/metric_names';
import { explanation, metricInfo } from '../../data/metrics';
import type { Launch, OccupancyTables } from '../../data/types';
import { bytesText, capitalised, clamp } from '../../format';
import { adjust, numberIn, usePageState } from '../../state';
import { FigureList, type Compared, sectionOf } from './figures';

const warpSize = 32;

type Block = Record<'threads' | 'registers' | 'shared', number>;

function blockOf({ metrics }: Launch): Block {
  const value = (name: string) => metrics[name]?.value ?? 0;
  return {
    threads: value(names.blockSize),
    registers: value(names.registersPerThread),
    shared: value(names.staticSharedBytes) + value(names.dynamicSharedBytes),
  };
}

/** The blocks that fit on an SM, and the resources that allow no more. */
function fitOf(tables: OccupancyTables, { threads, registers, shared }: Block) {
  const warps = Math.ceil(threads / warpSize);
  const allowed = Object.entries({
    'warp slots': tables.by_warps[warps - 1] ?? 0,
    'block slots': tables.block_slots,
    registers:
      warps > tables.by_warps.length
        ? Infinity
        : (tables.by_warps_and_registers[warps - 1]?.[Math.ceil(registers / tables.register_step)] ?? 0),
    'shared memory': tables.by_shared_memory.find(({ up_to }) => shared <= up_to)?.blocks ?? 0,
  });
  const blocks = Math.min(...allowed.map(([, count]) => count));
  const limits = allowed.filter(([, count]) => count === blocks).map(([name]) => name);
  return { blocks, limits, percent: (100 * blocks * warps) / tables.warp_slots };
}

const percentFor = (tables: OccupancyTables, block: Block) => fitOf(tables, block).percent;

function WhatIf({ tables, block }: { tables: OccupancyTables; block: Block }) {
  const { blocks, limits, percent } = fitOf(tables, block);
  const resources = new Intl.ListFormat('en-GB').format(limits);
  const unless = block.registers ? '' : ', if registers allow';
  return (
    <Stat label="What if, calculated" tip={'Calculated\nBy the CUDA occupancy calculator. No such launch ran.'}>
      {blocks === 0 ? 'Does not fit' : `${Math.round(percent)} %`}{' '}
      <small>{blocks === 0 ? `for lack of ${resources}` : `limited by ${resources}${unless}`}</small>
    </Stat>
  );
}

interface Axis {
  name: keyof Block;
  label: string;
  least: number;
  most: number;
  step: number;
  tickStep: number;
  text: (amount: number) => string;
}

function axesFor(tables: OccupancyTables): Axis[] {
  const shared = tables.by_shared_memory.at(-1)?.up_to ?? 0;
  return [
    {
      name: 'threads',
      label: 'Threads in a block',
      least: warpSize,
      most: 1024,
      step: warpSize,
      tickStep: 256,
      text: String,
    },
    { name: 'registers', label: 'Registers for a thread', least: 0, most: 255, step: 1, tickStep: 64, text: String },
    {
      name: 'shared',
      label: 'Bytes of shared memory',
      least: 0,
      most: shared,
      step: 128,
      tickStep: shared > 128 << 10 ? 64 << 10 : shared > 64 << 10 ? 32 << 10 : 16 << 10,
      text: (bytes) => bytesText(bytes).replace(/\.0+ /, ' '),
    },
  ];
}

interface CurveProps {
  tables: OccupancyTables;
  axis: Axis;
  actual: Block;
  supposed: Block;
  base: { block: Block; percent: number } | undefined;
}

function Curve({ tables, axis, actual, supposed, base }: CurveProps) {
  const frame = useRef<HTMLDivElement>(null);
  const { width } = useSize(frame);
  const { name, label, least, most, step, tickStep, text } = axis;
  const [left, top, bottom] = [46, 10, 140];
  const x = (amount: number) => left + ((width - left - 16) * clamp(amount, 0, most)) / most;
  const y = (percent: number) => bottom - ((bottom - top) * percent) / 100;
  let outline = '';
  for (let amount = step; amount <= most; amount += step) {
    outline += `V${y(percentFor(tables, { ...supposed, [name]: amount }))}H${x(amount).toFixed(1)}`;
  }
  const change = (event: Event) => adjust({ [name]: (event.currentTarget as HTMLInputElement).value });
  return (
    <div ref={frame} class="frame">
      <svg
        class="chart"
        width={width}
        height={bottom + 22}
        role="img"
        aria-label={`Occupancy by ${label.toLowerCase()}`}
      >
        {[0, 50, 100].map((percent) => (
          <g key={percent} transform={`translate(0 ${y(percent)})`}>
            <line class="grid" x1={left} x2={x(most)} />
            <text class="tick" x={left - 10} y={4} text-anchor="end">
              {percent} %
            </text>
          </g>
        ))}
        {Array.from({ length: Math.floor(most / tickStep) + 1 }, (_, index) => (
          <text key={index} class="tick" x={x(index * tickStep)} y={bottom + 16} text-anchor="middle">
            {index === 0 ? 0 : text(index * tickStep)}
          </text>
        ))}
        <path class="area compute" d={`M${left},${bottom}${outline}V${bottom}z`} />
        <path class="line compute" d={outline.replace('V', `M${left},`)} />
        {base && (
          <circle class="point baseline" r={7} cx={x(base.block[name])} cy={y(base.percent)} data-tip="Baseline" />
        )}
        <line class="guide" x1={x(supposed[name])} x2={x(supposed[name])} y1={top} y2={bottom} />
        <circle
          class="point supposed"
          r={4.5}
          cx={x(supposed[name])}
          cy={y(percentFor(tables, supposed))}
          data-tip="What if"
        />
        <circle class="point" r={5} cx={x(actual[name])} cy={y(percentFor(tables, actual))} data-tip="This launch" />
      </svg>
      <div class="what-if">
        <input
          type="range"
          aria-label={`${label}, slider`}
          min={0}
          max={most}
          step={step}
          value={supposed[name]}
          onInput={change}
        />
        <label>
          {label}{' '}
          <input
            type="number"
            min={least}
            step={step}
            placeholder="unknown"
            value={name === 'registers' ? supposed[name] || '' : supposed[name]}
            onChange={change}
          />
        </label>
      </div>
    </div>
  );
}

export function Occupancy(pair: Compared) {
  const { launch, base } = pair;
  const state = usePageState();
  const { summary = '', metrics } = sectionOf(launch, 'occupancy');
  const known = useResource<OccupancyTables>(launch.device_id ? `0/occupancy/${launch.device_id}` : undefined).data;
  const actual = blockOf(launch);
  const tables = known?.by_shared_memory.length && actual.threads ? known : undefined;
  const axes = tables ? axesFor(tables) : [];
  const supposed = { ...actual };
  for (const { name } of axes)
    supposed[name] = Math.max(numberIn(state[name]) ?? actual[name], name === 'threads' ? 1 : 0);
  const isSupposing = axes.some(({ name }) => supposed[name] !== actual[name]);
  const basePercent = base?.metrics[names.theoreticalOccupancy]?.value;
  const basePoint = base && basePercent ? { block: blockOf(base), percent: basePercent } : undefined;
  if (metrics.length === 0) return null;
  const stat = (label: string, name: string) =>
    launch.metrics[name] && (
      <Stat label={label} tip={explanation(name)}>
        <Figure of={launch.metrics[name]} unit="percent" />
        <Change now={launch.metrics[name]} base={base?.metrics[name]} unit="percent" />
      </Stat>
    );
  const tools = (
    <div class="stats">
      {tables && isSupposing && (
        <>
          <button onClick={() => adjust({ threads: undefined, registers: undefined, shared: undefined })}>Reset</button>
          <WhatIf tables={tables} block={supposed} />
        </>
      )}
      {stat('Theoretical', names.theoreticalOccupancy)}
      {stat('Achieved', names.achievedOccupancy)}
    </div>
  );
  return (
    <Card
      title="Occupancy"
      wide
      tools={tools}
      summary={capitalised(summary) || (tables && 'Move a slider to see what another launch would allow.')}
    >
      <div class="curves">
        {tables &&
          axes.map((axis) => (
            <Curve key={axis.name} tables={tables} axis={axis} actual={actual} supposed={supposed} base={basePoint} />
          ))}
      </div>
      <details>
        <summary>The launch’s resources, and the blocks that each allows</summary>
        <FigureList
          {...pair}
          names={[
            ...sectionOf(launch, 'launch').metrics,
            ...metrics.filter((name) => metricInfo(name).part === 'blocks allowed'),
          ]}
        />
      </details>
    </Card>
  );
}
