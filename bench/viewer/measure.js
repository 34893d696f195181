// Opens the reports that viewer_bench wrote, and checks the viewer's promises of scale. See docs/benchmarks.md.
/* global console, document, performance, requestAnimationFrame, setTimeout */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import process from 'node:process';
import { launchOptions, projectFolder, startViewer } from '../../web/tests/support/machine.js';

const { chromium } = createRequire(join(projectFolder, 'web/'))('@playwright/test');
const [folder, rounds = 9] = process.argv.slice(2);
if (!folder) throw new Error('usage: node measure.js FOLDER [ROUNDS]');

process.setMaxListeners(0);

const reports = ['small', 'events', 'instructions'];
const viewport = { width: 1920, height: 1080 };
const median = (numbers) => [...numbers].sort((left, right) => left - right)[Math.floor(numbers.length / 2)];

async function serve(report) {
  const server = await startViewer(['--no-open', join(folder, `${report}.wgr`)]);
  process.once('exit', server.stop);
  return server;
}

/** Resolves once the selector matches, or with `isPresent` false no longer does, and a frame has been painted. */
const painted = (page, selector, isPresent = true) =>
  page.evaluate(
    async ([wanted, state]) => {
      const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      do await frame();
      while (Boolean(document.querySelector(wanted)) !== state);
    },
    [selector, isPresent],
  );
const settled = (page) => painted(page, '[aria-busy=true]', false);

/** From starting `warpglass view` to the verdict and kernel table, then to the advice, and from there to the timeline and its list. */
async function timeOpening(page, report) {
  await page.goto('about:blank');
  const start = performance.now();
  const server = await serve(report);
  await page.goto(server.url, { waitUntil: 'commit' });
  await painted(page, '[aria-label=Kernels] tbody tr');
  const first = performance.now() - start;
  await painted(page, '.advice');
  const advice = performance.now() - start;
  await page.keyboard.press('2');
  await painted(page, 'canvas[aria-busy=false]');
  const timeline = performance.now() - start - advice;
  await painted(page, '[aria-label=Lists] tbody tr');
  const list = performance.now() - start - advice;
  await server.stop();
  return { first, advice, timeline, list };
}

async function useEveryView(page) {
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key).then(() => settled(page));
  };
  await press('2');
  await page.mouse.move(1000, 400);
  for (const delta of [-300, 300]) {
    for (let step = 0; step < 24; ++step) await page.mouse.wheel(0, delta).then(() => settled(page));
    await press('d', 'd', 'a', 'n', 'n', 'Escape');
  }
  await page.mouse.down();
  await page.mouse.move(1600, 400, { steps: 4 });
  await page.mouse.up();
  for (const name of ['Totals', 'Gaps', 'Events', 'Clear']) {
    await page.getByRole('button', { name, exact: true }).click();
    await settled(page);
  }
  await page.getByLabel('Search events').fill('kernel_1');
  await page.getByText(/\d matches/).waitFor();
  // The launch that was selected has no counters.
  await page.goto(page.url().replace(/#.*/, '#view=timeline'));
  await press('Escape', '3', '4', 'n', 'n');
  for (const share of [0.3, 0.6, 1]) {
    await page
      .getByRole('region', { name: 'Instructions' })
      .evaluate((list, part) => list.scrollTo(0, part * list.scrollHeight), share);
    await settled(page);
  }
  await press('5', '6', '1', '2', '3', '4');
}

/** The longest task on the main thread, by the clock and in CPU time, and the largest response. */
async function watchUse(browser, page, report) {
  const server = await serve(report);
  const sizes = [];
  page.on('response', (response) => sizes.push(Number(response.headers()['content-length'] ?? 0)));
  await page.goto(server.url);
  await painted(page, '.advice');
  await browser.startTracing(page, { categories: ['toplevel'] });
  await useEveryView(page);
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  await server.stop();
  const mains = new Set(traceEvents.filter(({ args }) => args?.name === 'CrRendererMain').map(({ tid }) => tid));
  const tasks = traceEvents.filter(({ tid, name }) => mains.has(tid) && name.endsWith('RunTask'));
  const longest = (field) => tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000;
  if (tasks.length === 0) throw new Error('the trace holds no tasks');
  return { task: longest('dur'), taskCpu: longest('tdur'), response: Math.max(...sizes) };
}

const browser = await chromium.launch(launchOptions);
const page = await browser.newPage({ viewport });
const openings = new Map(reports.map((report) => [report, []]));
await timeOpening(page, 'small');
for (let round = 0; round < rounds; ++round) {
  for (const report of reports) openings.get(report).push(await timeOpening(page, report));
}
const typical = (report, field) => median(openings.get(report).map((times) => times[field]));
const table = {};
for (const report of reports) {
  const { task, taskCpu, response } = await watchUse(browser, page, report);
  const ratio = typical(report, 'first') / typical('small', 'first');
  if (ratio > 2 || taskCpu > 100 || response > 1e6) process.exitCode = 1;
  table[report] = {
    'first view, ms': Math.round(typical(report, 'first')),
    'against small': Number(ratio.toFixed(2)),
    'advice, ms': Math.round(typical(report, 'advice')),
    'timeline, ms': Math.round(typical(report, 'timeline')),
    'its list, ms': Math.round(typical(report, 'list')),
    'task, ms': Math.round(task),
    'task, CPU ms': Math.round(taskCpu),
    'response, kB': Math.round(response / 1000),
  };
}
await browser.close();
console.table(table);
