// The job's times are described with rankTrace.
import { expect, type Page } from '@playwright/test';
import { addKernel, pytorchTrace, rankTrace } from './support/files';
import {
  addressPart,
  button,
  gate,
  region,
  searchTimeline,
  settled,
  tab,
  test,
  testBothWays,
  type Workspace,
} from './support/fixtures';

const gutter = 220;
const job = (workspace: Workspace) => [workspace.job()];
const oneRank = (workspace: Workspace) => [workspace.file('0.json', rankTrace(0))];
const listed = (page: Page) => region(page, 'Lists').locator('tbody tr');
const inSight = (page: Page) => page.locator('.span-length');
const selected = (page: Page) => region(page, 'Selected event');
const label = (page: Page, text: string) => page.locator('.row-label', { hasText: text });

/** The canvas's colours across the middle of a row, as "r,g,b". */
async function coloursAcross(page: Page, row: string, height = 0.5): Promise<string[]> {
  await settled(page);
  const box = (await label(page, row).first().boundingBox()) ?? { y: 0, height: 0 };
  return page.locator('canvas').evaluate(
    (canvas: HTMLCanvasElement, [left = 0, y = 0]) => {
      const top = y - canvas.getBoundingClientRect().top;
      const data = canvas.getContext('2d')?.getImageData(left, top, canvas.width - left, 1).data ?? [];
      return Array.from({ length: data.length / 4 }, (_, x) => data.slice(4 * x, 4 * x + 3).join());
    },
    [gutter, box.y + height * box.height],
  );
}
const white = '255,255,255';

testBothWays('it opens on the main work, with the longest launches one click away', oneRank, async (page, url) => {
  await page.goto(`${url}#view=timeline`);
  await expect(inSight(page)).toHaveText('13.1 ms in sight');
  await expect(listed(page).first()).toHaveText(/^nccl.*stream 9\s*1\.011410 s509 µs$/);
  await page.getByRole('button', { name: 'Duration' }).click();
  await expect(listed(page).first()).toContainText('warm_up');
  await button(page, 'Start').click();
  await expect(listed(page).nth(1)).toContainText('product');
  await listed(page).nth(1).getByRole('link').click();
  await expect(selected(page).getByLabel('Within').getByRole('link')).toHaveText(['forward', 'step 0']);
  await expect(selected(page)).toContainText('Start1.000010 s');
  await page.getByLabel('Kind of event').selectOption('Copies');
  await expect(listed(page)).toHaveText([/^host to device/, /^device to device/]);
  await button(page, 'Hide the lists').click();
  await expect(listed(page)).toHaveCount(0);
  await tab(page, 'Kernel').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('product');
});

testBothWays('dragging selects a stretch, and gives its totals', oneRank, async (page, url) => {
  await page.goto(`${url}#view=timeline&from=1000000000&to=1004000000`);
  await settled(page);
  const { x = 0, y = 0, width = 0 } = (await page.locator('canvas').boundingBox()) ?? {};
  await page.mouse.move(x + gutter + (width - gutter) / 4, y + 100);
  await page.mouse.down();
  await page.mouse.move(x + gutter + (3 * (width - gutter)) / 4, y + 100);
  await page.mouse.up();
  await expect(region(page, 'Lists')).toContainText('2.00 ms selected');
  await expect(listed(page).filter({ hasText: 'product' })).toHaveText('product2800 µs40 %400 µs');
  await expect(region(page, 'Lists')).toContainText(/6 events, 2\.00 ms in all.*GPU 0 busy 90 %/);
  await button(page, 'Zoom').click();
  await expect(inSight(page)).toHaveText('2.20 ms in sight');
  await button(page, 'Clear').click();
  await expect(region(page, 'Lists')).toContainText('31 events');
  // The product of step 0 runs from 10 to 410, and only its end is in sight.
  await page.goto(`${url}#view=timeline&from=1000310000&to=1000409000`);
  await expect(inSight(page)).toHaveText('99.0 µs in sight');
  await page.keyboard.press('m');
  await expect(listed(page)).toHaveText(['product199.0 µs100 %400 µs']);
});

testBothWays('the longest gaps say what the host was doing', oneRank, async (page, url) => {
  await page.goto(url);
  await page.getByRole('link', { name: 'The longest gaps' }).click();
  await expect(listed(page).first()).toContainText(/^1\.00 s.*Mostly its own code/);
  await expect(listed(page).nth(1)).toContainText(/^2\.09 ms.*cudaMalloc, for 95 % of it, within step 7$/);
  await page.goto(`${url}#view=timeline&panel=gaps&select=1007500000-1007600000`);
  await listed(page).getByRole('link', { name: '2.09 ms' }).click();
  await expect(selected(page).getByRole('heading', { level: 2 })).toHaveText('cudaMalloc');
  await expect(listed(page)).toHaveCount(1);
});

testBothWays('search counts its matches, and looks into signatures', oneRank, async (page, url) => {
  await page.goto(`${url}#view=timeline`);
  const field = page.getByLabel('Search events');
  for (const [text, status] of Object.entries({
    '..': 'No event',
    '"step 1"': '1 match',
    'addfunctor<double': '5 matches',
  })) {
    await field.fill(text);
    await expect(page.getByRole('status')).toContainText(status);
  }
  await field.press('Escape');
  await page.keyboard.press('n');
  await expect(field).toHaveValue('addfunctor<double');
  await selected(page).getByRole('link', { name: 'Kernel details' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(/^elementwise_kernel<.*\[double\]$/);
  await page.getByText('Full name').click();
  await expect(page.locator('.signature code')).toHaveText(addKernel('double'));
});

testBothWays('ranks share a clock, and the slow one is named', job, async (page, url) => {
  await page.goto(url);
  const card = region(page, 'Collectives');
  await expect(card).toContainText('The others wait for rank 1: it came last to 10 of 10');
  await expect(card.locator('tbody tr')).toHaveText([
    /^Rank 1102\.00 ms50 %0 ns103\.00 ms−5\.00 s$/,
    /^Rank 0105\.00 ms20 %3\.00 ms00 ns–$/,
  ]);
  await card.getByRole('link', { name: 'The longest waits' }).click();
  await expect(inSight(page)).toHaveText('13.1 ms in sight');
  await listed(page).filter({ hasText: 'Rank 0 waited for rank 1' }).first().getByRole('link').click();
  await expect(inSight(page)).toHaveText('750 µs in sight');
  await expect(selected(page)).toContainText('nccl');
});

test('a GPU has rows for how busy it is, and tracks pin and fold', async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve(...oneRank(workspace))}#view=timeline&from=1000010000&to=1001010000`);
  const shareOf = async (row: string) => {
    const colours = await coloursAcross(page, row, 0.2);
    return Math.round((10 * colours.filter((colour) => colour !== white).length) / colours.length) * 10;
  };
  expect([await shareOf('Busy'), await shareOf('overlapped'), await shareOf('exposed')]).toEqual([90, 10, 40]);
  expect(new Set(await coloursAcross(page, 'Stream 7', 0.15)).size).toBeGreaterThanOrEqual(4);
  await expect(page.locator('.legend')).toContainText('Other copies');

  const labels = page.locator('.row-label');
  await page.getByRole('button', { name: /^Fold Ranges/ }).click();
  await expect(label(page, 'Ranges')).toContainText('trainer · +1');
  await button(page, 'Pin Stream 9').click();
  await page.getByRole('button', { name: /^Fold GPU 0/ }).click();
  await page.getByRole('button', { name: /^Fold Process/ }).click();
  await expect.poll(() => addressPart(page, 'fold')).toContain('p1');
  await page.reload();
  await expect(labels).toHaveText([/^Process 5/, /^GPU 0/, /^Busy/, /^Stream 9.*GPU 0/]);
  expect(await shareOf('Stream 9')).toBe(50);
});

test('links zoom out as well as in, and Back keeps the zoom', async ({ page, workspace }) => {
  await page.goto(await workspace.serve(...oneRank(workspace)));
  await expect(region(page, 'Verdict')).toContainText('Copy time60.0 µs');
  await button(page, 'Ranges').click();
  await page.getByRole('link', { name: 'step 7' }).click();
  await expect(selected(page)).toContainText('Duration2.99 ms');
  await searchTimeline(page, 'cudaLaunchKernel');
  await expect(inSight(page)).toHaveText('48.0 µs in sight');
  await selected(page).getByRole('link', { name: /^step/ }).click();
  await expect(inSight(page)).toHaveText('3.89 ms in sight');
  await searchTimeline(page, 'warm_up');
  await expect(selected(page)).toContainText('warm_up');
  await page.keyboard.press('0');
  await page.keyboard.press('1');
  await page.goBack();
  await page.reload();
  await expect(selected(page)).toContainText('warm_up');
  await expect(inSight(page)).toHaveText('1.02 s in sight');
});

test('a crowd has no stripes, and loads after a request was dropped', async ({ page, workspace }) => {
  await page.route('**/tiles/**', (route) => route.abort(), { times: 1 });
  await page.goto(`${await workspace.serve(workspace.file('trace.json', pytorchTrace(6000)))}#view=timeline`);
  await expect.poll(async () => (await coloursAcross(page, 'Stream 7')).slice(2, -10).includes(white)).toBe(false);
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('a rejected launch is marked, and linked to', async ({ page, workspace }) => {
  workspace.run('--gpu', 't4', '-o', 'rejected', gate, 'launch-rejected');
  await page.goto(await workspace.serve(`${workspace.folder}/rejected.wgr`));
  await expect(region(page, 'Advice').locator('[aria-busy]')).toHaveCount(0);
  await expect(region(page, 'Advice')).not.toContainText('Nothing to fix');
  await page.getByRole('link', { name: 'Show the call on the timeline' }).click();
  await expect(selected(page)).toContainText(/cudaLaunchKernel.*Resulterror \d+/);
  await expect(page.getByRole('link', { name: '1 rejected launch' })).toBeVisible();
  expect(await coloursAcross(page, 'Stream')).toContain('179,32,44');
  await searchTimeline(page, 'increment');
  await expect(region(page, 'Call stack')).toContainText('main');
});
