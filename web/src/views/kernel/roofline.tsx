import { useRef } from 'preact/hooks';
import { Absent, Card } from '../../components/basics';
import { Figure, SvgFigure } from '../../components/figure';
import { useSize } from '../../components/size';
import * as names from '../../data/metric_names';
import { explanation } from '../../data/metrics';
import type { Launch, Value } from '../../data/types';
import { valueText } from '../../format';
import { type Compared, sectionOf } from './figures';

const height = 300;
const margin = { left: 78, right: 14, top: 14, bottom: 42 };

// The levels of memory, each with its slope and the launch's intensity there.
const levels = [
  { id: 'dram', title: 'DRAM', roof: names.dramRoof, intensity: names.arithmeticIntensity },
  { id: 'l2', title: 'L2', roof: names.l2Roof, intensity: names.l2Intensity },
  { id: 'l1', title: 'L1 and shared', roof: names.l1Roof, intensity: names.l1Intensity },
];
const ceilings = [
  { title: 'Tensor cores', roof: names.tensorRoof },
  { title: 'Arithmetic', roof: names.arithmeticRoof },
];

function modelOf(launch: Launch | undefined) {
  const known = (name: string) => (launch?.metrics[name]?.value ? launch.metrics[name] : undefined);
  const slopes = levels.flatMap((level) => {
    const [bandwidth, at] = [known(level.roof), known(level.intensity)];
    return bandwidth && at ? { ...level, bandwidth, at } : [];
  });
  const tops = ceilings.flatMap(({ title, roof }) => {
    const peak = known(roof);
    return peak ? { title, peak } : [];
  });
  const rate = known(names.flopRate);
  const top = Math.max(...tops.map(({ peak }) => peak.value));
  return rate && slopes.length > 0 && tops.length > 0 ? { rate, slopes, tops, top } : undefined;
}

type Model = NonNullable<ReturnType<typeof modelOf>>;

/** A logarithmic axis that has the values well inside it. */
function logAxis(values: number[], from: number, to: number) {
  const least = Math.floor(Math.log10(Math.min(...values)) - 0.3);
  const most = Math.log10(Math.max(...values));
  const step = Math.ceil((most - least) / 7);
  return {
    least: 10 ** least,
    ticks: Array.from({ length: Math.floor((most - least) / step) + 1 }, (_, index) => 10 ** (least + index * step)),
    at: (value: number) => from + ((to - from) * (Math.log10(value) - least)) / (most - least),
  };
}

function Chart({ model, base, width }: { model: Model; base: Model | undefined; width: number }) {
  const models = base ? [model, base] : [model];
  const [right, bottom] = [width - margin.right, height - margin.bottom];
  const x = logAxis(
    models.flatMap(({ slopes, top }) =>
      slopes.flatMap(({ at, bandwidth }) => [
        at.value,
        3 * at.value,
        top / bandwidth.value / 3,
        (30 * top) / bandwidth.value,
      ]),
    ),
    margin.left,
    right,
  );
  const y = logAxis(
    models.flatMap(({ rate, tops, top }) => [
      rate.value,
      top / 30,
      top * 2.5,
      ...tops.map(({ peak }) => peak.value / 2),
    ]),
    bottom,
    margin.top,
  );
  const slope = ({ value: bandwidth }: Value, top: number) => {
    const start = Math.max(x.least, y.least / bandwidth);
    return `M${x.at(start)},${y.at(start * bandwidth)} L${x.at(top / bandwidth)},${y.at(top)}`;
  };
  const steepest = ({ slopes }: Model) => Math.max(...slopes.map(({ bandwidth }) => bandwidth.value));
  const ceiling = (of: Model, peak: number) =>
    `M${x.at(Math.max(x.least, peak / steepest(of)))},${y.at(peak)} H${right}`;
  const cy = y.at(model.rate.value);
  const xs = model.slopes.map(({ at }) => x.at(at.value));
  const isLabelLeft = Math.max(...xs) > right - 110;
  return (
    <svg class="chart" width={width} height={height} role="img" aria-label="Roofline chart">
      {x.ticks.map((tick) => (
        <g key={tick} transform={`translate(${x.at(tick)})`}>
          <line class="grid" y1={margin.top} y2={bottom} />
          <text class="tick" y={bottom + 16} text-anchor="middle">
            {Number(tick.toPrecision(1))}
          </text>
        </g>
      ))}
      {y.ticks.map((tick) => (
        <g key={tick} transform={`translate(0 ${y.at(tick)})`}>
          <line class="grid" x1={margin.left} x2={right} />
          <text class="tick" x={margin.left - 6} y={4} text-anchor="end">
            {valueText({ value: tick, origin: 'measured' }, 'FLOP/s').replace(/\.0+ /, ' ')}
          </text>
        </g>
      ))}
      <text class="tick" x={(margin.left + right) / 2} y={height - 5} text-anchor="middle">
        Arithmetic intensity: operations for each byte moved
      </text>
      {base?.slopes.slice(0, 1).map(({ id, bandwidth }) => (
        <path key={id} class="line baseline" d={`${slope(bandwidth, base.top)} H${right}`} />
      ))}
      {model.slopes.map(({ id, bandwidth }) => (
        <path key={id} class={`line level-${id}`} d={slope(bandwidth, model.top)} />
      ))}
      {model.tops.map(({ title, peak }) => (
        <g key={title}>
          <path class="line compute" d={ceiling(model, peak.value)} />
          <text x={right} y={y.at(peak.value) + (peak.value === model.top ? -8 : 16)} text-anchor="end">
            {title} <SvgFigure of={peak} unit="FLOP/s" />
          </text>
        </g>
      ))}
      {base?.slopes.map(({ id, title, at }) => (
        <circle
          key={id}
          class="point baseline"
          r={6}
          cx={x.at(at.value)}
          cy={y.at(base.rate.value)}
          data-tip={`Baseline, at ${title}\n${valueText(base.rate, 'FLOP/s')} at ${valueText(at, 'FLOP/B')}, ${base.rate.origin}.`}
        />
      ))}
      {model.slopes.map(({ id, at, bandwidth, intensity }, index) => (
        <g key={id} class={`level-${id}`}>
          <line
            class="guide"
            x1={xs[index]}
            x2={xs[index]}
            y1={cy}
            y2={y.at(Math.min(model.top, at.value * bandwidth.value))}
          />
          <circle class="point toned" r={8 - 1.75 * index} cx={xs[index]} cy={cy} data-tip={explanation(intensity)} />
        </g>
      ))}
      <text
        class="strong"
        x={isLabelLeft ? Math.max(...xs) : Math.max(...xs) + 12}
        y={Math.min(cy + 20, bottom - 6)}
        text-anchor={isLabelLeft ? 'end' : 'start'}
        data-tip={explanation(names.flopRate)}
      >
        <SvgFigure of={model.rate} unit="FLOP/s" />
      </text>
    </svg>
  );
}

function FittedChart({ model, base }: { model: Model; base: Model | undefined }) {
  const frame = useRef<HTMLDivElement>(null);
  const { width } = useSize(frame);
  return (
    <div ref={frame} class="frame" style={{ minHeight: height }}>
      {width > 0 && <Chart model={model} base={base} width={width} />}
    </div>
  );
}

export function Roofline({ launch, base }: Compared) {
  const model = modelOf(launch);
  const counts = [names.fp32Flop, names.fp64Flop, names.tensorFlop].map((name) => launch.metrics[name]?.value);
  if (counts[0] === 0 && !counts.some(Boolean))
    return <Absent title="Roofline">This launch does no FP32, FP64 or tensor arithmetic.</Absent>;
  if (!model)
    return (
      <Absent title="Roofline">It takes counts of arithmetic and of memory traffic, which this launch lacks.</Absent>
    );
  return (
    <Card title="Roofline" summary={sectionOf(launch, 'roofline').summary}>
      <FittedChart model={model} base={modelOf(base)} />
      <ul class="levels">
        {model.slopes.map(({ id, title, bandwidth, at }) => (
          <li key={id} class={`level-${id}`}>
            <b class="key">{title}</b>
            <span>
              <Figure of={at} unit="FLOP/B" />
            </span>
            <span class="faint">
              peak <Figure of={bandwidth} unit="bytes/s" />
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
