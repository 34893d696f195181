// The resources that compare launches. The baseline is `a`, as in `warpglass diff`.
import type { Launched, Page, Value } from './types';

export interface Difference {
  a: Value;
  b: Value;
  noise: number;
  /** Of all launches, and not of the typical one. */
  total?: true;
}

export interface TimeDifference extends Difference {
  verdict: 'faster' | 'slower' | 'same' | 'too close to call' | 'not comparable' | 'order-dependent';
}

export type MetricDifference = Difference & { name: string; unit: string };

/** Launches of one kernel. The grid, block and launch are those of its longest shape. */
export interface Side extends Launched {
  launch: number;
  launches: number;
  shapes?: number;
  order_dependent?: true;
  limited_by?: string;
  /** If there is no other side. */
  time?: Value;
}

export interface DiffRow {
  a?: Side;
  b?: Side;
  time?: TimeDifference;
}

export type Diff = Page<DiffRow> & { caveats: string[]; total_time?: TimeDifference };
export type LaunchPair = DiffRow & { a: Side; b: Side; baseline: number };

export interface Explanation {
  reasons: MetricDifference[];
  fixed: { id: string; message: string }[];
  arisen: Explanation['fixed'];
}

/** A source file, and its version in the baseline. */
export interface FilePair {
  file: number;
  base_file: number;
  common: [line: number, baseLine: number, count: number][];
}
