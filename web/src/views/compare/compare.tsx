import { useState } from 'preact/hooks';
import { Empty, Failure, When } from '../../components/basics';
import { Figure } from '../../components/figure';
import { duration } from '../../data/metric_names';
import { useBaseline } from '../../data/selection';
import type { Launch, Report } from '../../data/types';
import { toLaunch } from '../../state';
import { LikelyTime } from '../kernel/figures';
import { Charts } from '../kernel/kernel';
import {
  BaselineWithoutCounters,
  launchLine,
  LaunchPicker,
  MissingCounters,
  WithLaunch,
} from '../kernel/launch_header';
import { MetricTable } from '../kernel/metric_table';
import { WhatChanged } from './explanation';
import { KernelChanges } from './kernel_changes';
import { Outcome, PairTimes, ReportTotals } from './outcome';

function LaunchTime({ launch }: { launch: Launch }) {
  return (
    <>
      <p class="side-time">
        <Figure of={launch.metrics[duration]} unit="ns" />
        {launch.verdict && <span>limited by {launch.verdict.limit}</span>}
      </p>
      <p class="faint">
        {launchLine(launch)}
        <LikelyTime launch={launch} />
      </p>
    </>
  );
}

function Comparison({ report, launch }: { report: Report; launch: Launch }) {
  const baseline = useBaseline(launch);
  const other = report.baseline;
  const [chosenReport, setChosenReport] = useState<number>();
  const from = chosenReport ?? (baseline.data || !other ? baseline.report : 1);
  const base = from === baseline.report ? baseline.data : undefined;
  const pair = base && baseline.pair.data;
  return (
    <>
      <section class="verdict" aria-label="Outcome">
        <When loaded={from === baseline.report ? baseline.pair : { data: null }}>
          {(known) => (known ? <Outcome pair={known} /> : <h1>Choose a baseline to compare with.</h1>)}
        </When>
        <PairTimes pair={pair} />
        {other && <ReportTotals />}
      </section>
      <div class="cards">
        <section class="card side" aria-label="This launch">
          <h2 class="key">This launch</h2>
          <LaunchPicker label="Kernel" report={0} launch={launch} choose={toLaunch} />
          <LaunchTime launch={launch} />
        </section>
        <section class="card side" aria-label="Baseline">
          <h2 class="key baseline">
            Baseline
            {other && (
              <span class="segments">
                {['This report', other].map((name, index) => (
                  <button key={index} aria-pressed={index === from} onClick={() => setChosenReport(index)}>
                    {name}
                  </button>
                ))}
              </span>
            )}
          </h2>
          <LaunchPicker
            label="Baseline kernel"
            report={from}
            launch={base}
            choose={(id) => ({ base: `${from}.${id}` })}
          />
          {base && <LaunchTime launch={base} />}
          {baseline.error && <Failure error={baseline.error} />}
        </section>
        {pair && <WhatChanged pair={pair} baseReport={from} />}
        {other && <KernelChanges current={pair?.b} />}
      </div>
      {base && <MissingCounters launch={launch} />}
      {base && <BaselineWithoutCounters launch={launch} base={base} />}
      {base && (
        <div class="cards">
          <Charts launch={launch} base={base} />
          <MetricTable launch={launch} base={base} baseReport={from} changesOf={pair} />
        </div>
      )}
      {!base && !other && (
        <Empty>
          <p>
            Any launch can be the baseline. To compare with another run: <code>warpglass view NEW --baseline OLD</code>
          </p>
        </Empty>
      )}
    </>
  );
}

export function CompareView({ report }: { report: Report }) {
  return <WithLaunch>{(launch) => <Comparison report={report} launch={launch} />}</WithLaunch>;
}
