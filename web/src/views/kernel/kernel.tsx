import { AdviceItem } from '../../components/advice';
import { Card, Command, Link, Stat } from '../../components/basics';
import { Change, Figure, TimeChange } from '../../components/figure';
import type { TimeDifference } from '../../data/diff_types';
import * as names from '../../data/metric_names';
import { explanation } from '../../data/metrics';
import { useBaseline } from '../../data/selection';
import { Kind } from '../../data/timeline_types';
import type { Launch } from '../../data/types';
import { capitalised } from '../../format';
import { go, toLaunch } from '../../state';
import { isOfSingleLaunches, PairTimes } from '../compare/outcome';
import { keyText, toEvent } from '../timeline/navigation';
import { InstructionMix, SpeedOfLight, Stalls } from './bar_cards';
import { CallStack } from './call_stack';
import { type Compared, LikelyTime } from './figures';
import {
  BaselineWithoutCounters,
  LaunchCommand,
  launchLine,
  LaunchPicker,
  MissingCounters,
  OrderNotice,
  WithLaunch,
} from './launch_header';
import { Memory } from './memory';
import { MetricTable } from './metric_table';
import { Occupancy } from './occupancy';
import { Roofline } from './roofline';

const headlineMetrics = [
  ['Duration', names.duration, 'ns'],
  ['DRAM bandwidth', names.dramBandwidth, 'bytes/s'],
  ['Registers', names.registersPerThread, ''],
  ['Waves', names.waves, ''],
] as const;

function LaunchStats({ launch, base, time }: Compared & { time: TimeDifference | undefined }) {
  return (
    <div class="stats">
      {headlineMetrics.map(
        ([label, name, unit]) =>
          launch.metrics[name] && (
            <Stat
              key={name}
              label={name === names.duration && launch.timing === 'replayed' ? 'Duration, in replay' : label}
              tip={explanation(name)}
            >
              <Figure of={launch.metrics[name]} unit={unit} />
              {name === names.duration && <LikelyTime launch={launch} />}
              {name === names.duration && time ? (
                <TimeChange of={time} />
              ) : (
                <Change now={launch.metrics[name]} base={base?.metrics[name]} unit={unit} />
              )}
            </Stat>
          ),
      )}
      {launch.verdict && <Stat label="Limited by">{capitalised(launch.verdict.limit)}</Stat>}
    </div>
  );
}

export function Charts(pair: Compared) {
  if (pair.launch.counted_launch !== pair.launch.id) return <Occupancy {...pair} />;
  return (
    <>
      <SpeedOfLight {...pair} />
      <Roofline {...pair} />
      <Memory {...pair} />
      <Occupancy {...pair} />
      <Stalls {...pair} />
      <InstructionMix {...pair} />
    </>
  );
}

function Details({ launch }: { launch: Launch }) {
  const baseline = useBaseline(launch);
  const isBaseline = baseline.report === 0 && baseline.data?.id === launch.id;
  const pair = { launch, base: isBaseline ? undefined : baseline.data };
  const judged = pair.base && baseline.pair.data;
  return (
    <>
      <div class="toolbar">
        <LaunchPicker label="Kernel" report={0} launch={launch} choose={toLaunch} />
        <span class="spacer" />
        {pair.base && (
          <Link class="key baseline" to={{ view: 'compare' }}>
            Baseline: {pair.base.label}, launch {pair.base.id}
          </Link>
        )}
        {baseline.data && <button onClick={() => go({ base: 'none' })}>Clear baseline</button>}
        {!isBaseline && <button onClick={() => go({ base: `0.${launch.id}` })}>Use as baseline</button>}
        {launch.is_on_timeline && (
          <Link class="button" to={toEvent(keyText({ kind: Kind.Launch, id: launch.id }))}>
            Show on timeline
          </Link>
        )}
      </div>
      <section class="verdict" aria-label="Launch">
        <h1>{launch.label}</h1>
        <p class="eyebrow">{launchLine(launch)}</p>
        {launch.signature !== launch.label && (
          <details class="signature">
            <summary>Full name</summary>
            <Command text={launch.signature} />
          </details>
        )}
        <LaunchStats {...pair} time={judged && isOfSingleLaunches(judged) ? judged.time : undefined} />
        <PairTimes pair={judged} />
      </section>
      <OrderNotice launch={launch} />
      <MissingCounters launch={launch} />
      {pair.base && <BaselineWithoutCounters launch={launch} base={pair.base} />}
      <div class="cards">
        {launch.advice.length > 0 && (
          <Card title="Advice" wide>
            <ol class="advice-list">
              {launch.advice.map((advice, index) => (
                <AdviceItem key={index} advice={advice} />
              ))}
            </ol>
          </Card>
        )}
        <CallStack launch={launch} />
        <Charts {...pair} />
        {launch.counted_launch === launch.id && !launch.is_well_known && (
          <Card title="More counters" wide summary="Only some were collected for this launch. To collect them all:">
            <LaunchCommand launch={launch} />
          </Card>
        )}
        <MetricTable {...pair} baseReport={baseline.report} />
      </div>
    </>
  );
}

export function KernelView() {
  return <WithLaunch>{(launch) => <Details launch={launch} />}</WithLaunch>;
}
