// What metrics are called and what they mean. Those outside the catalogue are explained from the parts of their names.
import { hardwareUnits, pcSamples, stallsBySamples } from './metric_names';
import type { Catalogue, MetricInfo } from './types';

let catalogue = new Map<string, MetricInfo & { place: number }>();

export function setCatalogue(metrics: Catalogue): void {
  catalogue = new Map(metrics.map((metric, place) => [metric.name, { ...metric, place }]));
}

export const placeInCatalogue = (name: string) => catalogue.get(name)?.place ?? catalogue.size;

const hardwareRowOf = (name: string) => hardwareUnits.find(({ prefix }) => name.startsWith(prefix));
export const hardwareOf = (name: string) => hardwareRowOf(name)?.unit;

const abbreviations = new Map(
  Object.entries({
    adu: 'address unit',
    alu: 'integer and logic',
    atom: 'atomic',
    cbu: 'branch unit',
    d: 'data-stage',
    inst: 'instructions',
    l1tex: 'L1',
    l1: 'L1',
    l2: 'L2',
    ld: 'load',
    lsu: 'load-store unit',
    lts: 'L2',
    m: 'miss-stage',
    mem: 'memory',
    mio: 'memory queue',
    op: 'operation',
    pcsamp: 'sampled',
    red: 'reduction',
    sass: 'machine-code',
    srcunit: 'from unit',
    st: 'store',
    t: 'tag-stage',
    tex: 'texture',
    xbar: 'crossbar',
    xu: 'special-function unit',
  }),
);

const suffixes = new Map(
  Object.entries({
    sum: 'added up over all such units',
    avg: 'averaged over all such units',
    min: 'in the unit with the least',
    max: 'in the unit with the most',
    pct: 'as a percentage',
    ratio: 'as a ratio',
    max_rate: 'at its highest possible rate',
    per_second: 'for each second',
    per_cycle_active: 'for each cycle in which the unit was active',
    per_cycle_elapsed: 'for each cycle of the launch',
    peak_sustained: 'as the most that a cycle can sustain',
    pct_of_peak_sustained_active: 'as a percentage of its peak while the unit was active',
    pct_of_peak_sustained_elapsed: 'as a percentage of its peak over the whole launch',
  }),
);

function sampledStall(name: string): MetricInfo | undefined {
  const stall = catalogue.get(stallsBySamples.get(name) ?? '');
  if (!stall) return undefined;
  const meaning = `How often a sampled warp was waiting here for ${stall.label}.`;
  return { ...stall, label: `waiting for ${stall.label}`, part: '', unit: '', meaning };
}

function fromName(name: string): MetricInfo {
  const [counter = '', ...endings] = name.replace(/^.*\.(?=\w+__)/, '').split('.');
  const [, quantity = counter] = counter.split(/__(.*)/);
  const label = quantity
    .split('_')
    .map((word) => abbreviations.get(word) ?? word)
    .join(' ');
  const phrases = [hardwareRowOf(counter)?.where, ...endings.map((ending) => suffixes.get(ending))];
  const meaning = [`Going by its name: ${label}`, ...phrases].filter(Boolean).join(', ') + '.';
  return { label, section: '', part: '', unit: '', meaning };
}

export function metricInfo(name: string): MetricInfo {
  if (name === pcSamples) {
    const meaning = 'How often a sampled warp was here, which is in proportion to the time spent.';
    return { label: 'time (samples)', section: '', part: '', unit: '', meaning };
  }
  return catalogue.get(name) ?? sampledStall(name) ?? fromName(name);
}

/** A label that stands without its section's headings. */
export function fullLabel(name: string): string {
  const { label, part, section } = metricInfo(name);
  if (part === 'stalls') return `waiting for ${label}`;
  if (part === 'roofs') return `${label} roof`;
  if (part === 'by pipe') return `instructions for ${label}`;
  if (section === 'occupancy' && !part) return `${label} occupancy`;
  return part && section !== 'instructions' ? `${part} ${label}` : label;
}

/** For a tooltip. */
export function explanation(name: string): string {
  return `${fullLabel(name)}\n${metricInfo(name).meaning}\n${name}`;
}
