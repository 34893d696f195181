// What the cards of the Kernel and Compare views have in common.
import type { BarRow, Tone } from '../../components/bars';
import { Change, Figure } from '../../components/figure';
import { durationHigh, durationLow } from '../../data/metric_names';
import { explanation, metricInfo } from '../../data/metrics';
import type { Launch, Section } from '../../data/types';
import { capitalised, valueText } from '../../format';

export interface Compared {
  launch: Launch;
  base: Launch | undefined;
}

export function sectionOf(launch: Launch, id: string): Section {
  return launch.sections.find((section) => section.id === id) ?? { id, title: '', metrics: [] };
}

/** Where several metrics describe one unit, the highest stands for it. */
export function distinctLoads({ loads }: Launch): Launch['loads'] {
  return loads.filter((load) => loads.find(({ name }) => name === load.name) === load);
}

export function barRow({ launch, base }: Compared, name: string, tone: Tone, label = metricInfo(name).label): BarRow {
  return {
    label: capitalised(label),
    tip: explanation(name),
    value: launch.metrics[name],
    base: base?.metrics[name],
    tone,
  };
}

/** Labels and values, under the catalogue's headings. */
export function FigureList({ launch, base, names }: Compared & { names: string[] }) {
  const parts = [...new Set(names.map((name) => metricInfo(name).part))];
  const row = (name: string) => {
    const { label, unit } = metricInfo(name);
    return (
      <div key={name} data-tip={explanation(name)} tabIndex={0}>
        <dt>{capitalised(label)}</dt>
        <dd>
          <Figure of={launch.metrics[name]} unit={unit} />
          {base && (
            <span class="change-slot">
              <Change now={launch.metrics[name]} base={base.metrics[name]} unit={unit} />
            </span>
          )}
        </dd>
      </div>
    );
  };
  return (
    <div class="figure-groups">
      {parts.map((part) => (
        <section key={part}>
          {part && <h3>{part}</h3>}
          <dl class="facts">{names.filter((name) => metricInfo(name).part === part).map(row)}</dl>
        </section>
      ))}
    </div>
  );
}

/** Nothing unless the launch's time is the model's. */
export function LikelyTime({ launch: { metrics } }: { launch: Launch }) {
  const [low, high] = [metrics[durationLow], metrics[durationHigh]];
  if (!low || !high) return null;
  return (
    <small
      class="likely"
      data-tip={`Likely range\n${metricInfo(durationLow).meaning.replace('The low end of the', 'The')}`}
    >
      likely {valueText(low, 'ns')} to {valueText(high, 'ns')}
    </small>
  );
}
