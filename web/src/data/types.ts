// The resources that src/server/resources makes, but for those in the other *_types.ts. Times are in
// nanoseconds. tests/types.spec.ts checks them all against what the server sends.

import type { Cause, CodePlace } from './cause_types';
import type { Caller } from './stack_types';

export type Origin = 'measured' | 'simulated' | 'estimated';
export type Shape = [number, number, number];

export interface Value {
  value: number;
  origin: Origin;
  /** From run to run, since its launch is order-dependent. */
  varies?: boolean;
}

export interface Page<Row> {
  total: number;
  size: number;
  rows: Row[];
}

export interface Report {
  name: string;
  /** The name of the baseline report. */
  baseline?: string;
  backend: string;
  tool: string;
  command: string;
  source: string;
  /** Says that launches on a GPU have counts from the simulator, and why. */
  simulated_counts?: string;
  complete: boolean;
  exit_status?: number;
  time_origin: Origin;
  launches: number;
  kernel_time?: Value;
  causes: Cause[];
  /** With those that did not fit. */
  cause_count: number;
  /** How much was looked at for bugs. */
  checks?: string;
  /** Of all copies and memsets, added up. */
  copy_time: number;
  has_collectives: boolean;
  gpu_time: Partial<Record<string, number>>;
}

export interface Verdict {
  limit: string;
  is_unit: boolean;
  busiest: string;
  percent: Value;
}

export interface Advice extends CodePlace {
  id: string;
  message: string;
  fix: string;
  origin: Origin;
  speedup_at_most: Value;
  saving_at_most?: Value & { unit: 'ns' };
  locate_with?: string;
  /** That the same fix is for. The message names them. */
  other_places?: { file: string; line: number }[];
  /** The count that shows it best in the source. */
  metric?: string;
}

export interface Findings extends Page<Advice> {
  is_well_known: boolean;
  /** On the shapes that were not analysed, if they matter. */
  note: string;
}

export interface Kernel {
  id: number;
  library_call?: true;
  label: string;
  signature: string;
  launches: number;
  is_replayed: boolean;
  /** The one that is known best. */
  launch: number;
  time?: Value;
  mean?: Value;
  verdict?: Verdict;
  compute?: Value;
  memory?: Value;
  occupancy?: Value;
}

export interface Activity {
  name: string;
  count: number;
  total_ns: number;
  longest_ns: number;
  origin: Origin;
  bytes?: number;
  faults?: number;
}

export interface MetricInfo {
  label: string;
  section: string;
  part: string;
  unit: string;
  meaning: string;
}

/** In the order in which they are shown. */
export type Catalogue = (MetricInfo & { name: string })[];

export interface Section {
  id: string;
  title: string;
  summary?: string;
  metrics: string[];
}

/** A library call that the simulator stood in for has a time, and no grid, block or counters. */
export interface Launched {
  kernel: string;
  label: string;
  signature: string;
  grid?: Shape;
  block?: Shape;
  library_call?: true;
}

export interface Launch extends Launched, Caller {
  id: number;
  kernel_id: number;
  pid: number;
  host?: string;
  rank?: number;
  stream: number;
  start?: number;
  timing?: 'traced' | 'replayed' | 'estimated';
  device?: number;
  device_id?: number;
  device_name?: string;
  is_on_timeline: boolean;
  is_well_known: boolean;
  /** Collects all counters for this launch. */
  command: string;
  /** What an imported file does not tell that command. */
  command_note?: string;
  /** This launch, if it has counters, or else another of the kernel that does. */
  counted_launch?: number;
  /** Likewise, for counts by instruction. */
  code_launch?: number;
  verdict?: Verdict;
  sections: Section[];
  metrics: Record<string, Value>;
  loads: { metric: string; name: string; is_compute: boolean }[];
  instruction_mix: { opcode: string; warp_instructions: number; origin: Origin }[];
  advice: Advice[];
  bugs: Cause[];
}

export interface LaunchRow extends Required<Pick<Launch, 'id' | 'pid' | 'stream' | 'grid' | 'block'>> {
  has_counters: boolean;
  time?: Value;
}

export interface RawMetric extends Value {
  name: string;
  unit: string;
}

/** How many blocks each resource of an SM allows. The tables are empty if too little is known of the GPU. */
export interface OccupancyTables {
  warp_slots: number;
  block_slots: number;
  register_step: number;
  by_warps: number[];
  by_warps_and_registers: number[][];
  by_shared_memory: { up_to: number; blocks: number }[];
}

export interface HotSpot {
  count: number;
  file: number;
  /** A line's number, or an instruction's index. */
  row: number;
  position: number;
}

export interface CodeColumn {
  name: string;
  total: Value;
  hot_lines: HotSpot[];
  hot_instructions: HotSpot[];
}

export interface CodeFile {
  id: number;
  path: string;
  name: string;
  /** If the report lacks the text: the lines that have counts, which are then the only rows. */
  bare_lines?: number[];
}

export interface Code {
  language: 'PTX' | 'SASS';
  /** Of its instructions. */
  has_text: boolean;
  is_named_by_ptx: boolean;
  has_inlined: boolean;
  columns: CodeColumn[];
  /** The columns to show first. */
  shown: string[];
  files: CodeFile[];
  is_cut_short: boolean;
}

/** Each has a place for every column, but for zeros at its end. */
export interface Counted {
  counts?: number[];
  /** Of the code that a line's calls brought in. */
  inlined?: number[];
}

export interface Line extends Counted {
  line: number;
  text?: string;
  /** For each column, the index of an instruction. Columns past its end take that of the last. */
  hottest?: number[];
}

export interface Instruction extends Counted {
  position: number;
  text: string;
  file?: number;
  line?: number;
  /** Through which it was inlined, the innermost first. */
  calls?: [file: number, line: number][];
}
