// Real resources are written out as TypeScript literals of their types, so the compiler finds any key that is missing,
// undeclared or of another type.
import { expect } from '@playwright/test';
import { join } from 'node:path';
import ts from 'typescript';
import { ncuCsv, pytorchTrace } from './support/files';
import { gate, test, withCublas } from './support/fixtures';
import { projectFolder } from './support/machine.js';

const typesByResource: Record<string, string> = {
  report: 'T.Report',
  advice: 'T.Findings',
  kernels: 'T.Page<T.Kernel>',
  activities: 'T.Page<T.Activity>',
  catalogue: 'T.Catalogue',
  launch: 'T.Launch',
  launches: 'T.Page<T.LaunchRow>',
  metrics: 'T.Page<T.RawMetric>',
  occupancy: 'T.OccupancyTables',
  code: 'T.Code',
  lines: 'T.Page<T.Line>',
  instructions: 'T.Page<T.Instruction>',
  diff: 'Diff.Diff',
  pair: 'Diff.LaunchPair | null',
  changes: 'T.Page<Diff.MetricDifference>',
  tracks: 'Time.TrackPage',
  tile: 'Time.PackedTile',
  tiles: 'Time.PackedTile[]',
  find: 'Time.EventOutline | null',
  events: 'Time.EventPage',
  matches: 'Time.Matches',
  listing: 'Time.EventList',
  totals: 'Time.Totals',
  gaps: 'Time.Gaps',
  ranks: 'Time.Ranks',
  rejections: 'Time.EventOutline[]',
  explanation: 'Diff.Explanation',
  beside: 'Diff.FilePair[]',
  system: 'T.Page<System.Run>',
  processes: 'T.Page<System.Process>',
};

const imports = Object.entries({ T: 'types', Diff: 'diff_types', System: 'system_types', Time: 'timeline_types' }).map(
  ([name, file]) => `import type * as ${name} from ${JSON.stringify(join(projectFolder, 'web/src/data', file))};`,
);

test('every resource has the type that the page gives it', async ({ request, workspace }) => {
  workspace.run('--gpu', 't4', '-o', 'faulty', gate, 'out-of-bounds');
  workspace.run('--gpu', 't4', '-o', 'locking', gate, 'lock');
  workspace.run('--gpu', 't4', '-o', 'library', withCublas, 'beside_a_kernel');
  const [slow, fast] = [workspace.file('a.csv', ncuCsv(120_000, 70)), workspace.file('b.csv', ncuCsv(40_000, 91))];
  const compared = [
    [workspace.simulated(), workspace.simulated('--no-source', '-c', '1')],
    ['faulty.wgr', 'library.wgr'],
    ['locking.wgr', 'locking.wgr'],
    [fast, slow],
    [workspace.job(), workspace.layered()],
    [workspace.file('short.json', pytorchTrace(6)), workspace.simulated('-k', 'scatered')],
  ];
  const resources = compared.flatMap(([file = '', baseline = '']) => {
    const { stdout } = workspace.run('show', file, '--baseline', baseline, '--format', 'html');
    const blocks = [...stdout.matchAll(/^<script type="application\/json" id="\d\/(\w+)[^"]*">(.*)<\/script>$/gm)];
    expect(blocks, file).not.toHaveLength(0);
    return blocks.map(([, name = '', json = '']) => ({ name, json }));
  });
  const url = await workspace.serve(workspace.simulated());
  for (const [name, rest] of Object.entries({
    tiles: '1/31/0',
    find: 'next/0/0/0/=scattered',
    matches: '=scattered',
  })) {
    resources.push({ name, json: await (await request.get(`${url}0/${name}/${rest}`)).text() });
  }
  expect(new Set(resources.map(({ name }) => name))).toEqual(new Set(Object.keys(typesByResource)));

  const literals = new Set(resources.map(({ name, json }) => `(${json}) satisfies ${typesByResource[name]};`));
  const program = ts.createProgram([workspace.file('resources.ts', [...imports, ...literals].join('\n'))], {
    strict: true,
    lib: ['lib.es5.d.ts'],
    types: [],
  });
  const problems = ts
    .getPreEmitDiagnostics(program)
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' '));
  expect([...new Set(problems)]).toEqual([]);
});
