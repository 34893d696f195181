import { expect, type Page } from '@playwright/test';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hostileName, ncuCsv, pytorchTrace } from './support/files';
import {
  addressPart,
  region,
  searchTimeline,
  settled,
  sharedReports,
  tab,
  test,
  type Workspace,
} from './support/fixtures';

const views = ['Summary', 'Timeline', 'Kernel', 'Source', 'Compare', 'System'];
const serveTrace = (workspace: Workspace) => workspace.serve(workspace.file('trace.json', pytorchTrace(6000)));
const sight = (page: Page) => ['from', 'to'].map((name) => Number(addressPart(page, name)));

async function visitEveryView(page: Page): Promise<void> {
  for (const view of views) {
    await tab(page, view).click();
    await settled(page);
    await expect(page.getByRole('alert')).toHaveCount(0);
    await expect(page.getByRole('main')).not.toContainText(/NaN|undefined|Infinity/);
  }
}

test('a hostile name stays text in every view', async ({ page, workspace }) => {
  await page.goto(await serveTrace(workspace));
  await expect(page.getByRole('heading', { level: 1 })).toContainText(hostileName);
  await visitEveryView(page);
  await expect(page.getByRole('heading', { name: 'GPU 0: NVIDIA A100 <b>' })).toBeVisible();
  await tab(page, 'Timeline').click();
  await searchTimeline(page, hostileName);
  await expect(region(page, 'Selected event').getByRole('heading', { level: 2 })).toHaveText(hostileName);
});

test('the kernel table pages, sorts and searches', async ({ page, workspace }) => {
  await page.goto(await serveTrace(workspace));
  const table = region(page, 'Kernels');
  const names = table.locator('td.name');
  await expect(names.nth(1)).toHaveText('kernel_39');
  await table.getByLabel('Last page').click();
  await expect(table).toContainText('31–41 of 41');
  await table.getByRole('button', { name: 'Time' }).click();
  await expect(names.first()).toHaveText('kernel_00');
  await table.getByLabel('Search kernels').fill('NEL_3');
  await expect(names).toHaveCount(10);
  await expect(table.locator('tbody tr').first().locator('.figure.measured').first()).toHaveText('4.00 ms');
});

test('the timeline zooms from a crowd to one kernel, whose command it gives', async ({ page, workspace }) => {
  const url = await serveTrace(workspace);
  await page.goto(`${url}#view=timeline`);
  const canvas = page.locator('canvas');
  const { x = 0, y = 0, width = 0 } = (await canvas.boundingBox()) ?? {};
  const [middle, stream] = [x + 220 + (width - 220) / 2, y + 222];
  await settled(page);
  await page.mouse.move(middle, stream);
  await expect(page.getByRole('tooltip')).toContainText('events, such as');
  await page.mouse.wheel(0, -500);
  await expect.poll(() => sight(page)[0]).toBeGreaterThan(200e6);

  // Launch 3002, counted from 0, runs from 300.21 to 300.29 ms, and is the 1001st of its kernel.
  await page.goto(`${url}#view=timeline&from=300000000&to=300500000`);
  await expect(page.getByText('500 µs in sight')).toBeVisible();
  await settled(page);
  await page.mouse.click(middle, stream);
  await expect(region(page, 'No counters').locator('.command code')).toHaveText(
    /^warpglass --set full -k '.*' -s 1000 -c 1 -- PROGRAM$/,
  );
  await page.keyboard.down('Shift');
  await page.mouse.down();
  await page.mouse.move(middle - (width - 220) / 4, stream);
  await page.mouse.up();
  await page.keyboard.up('Shift');
  await expect.poll(() => Math.round((sight(page)[0] ?? 0) / 5000)).toBe(300_125_000 / 5000);
  await page.keyboard.press('w');
  await expect(page.getByText('250 µs in sight')).toBeVisible();
});

test('measured counters are compared with those of a second file', async ({ page, workspace }) => {
  const files = [
    workspace.file('new.csv', ncuCsv(40_000, 91)),
    '--baseline',
    workspace.file('old.csv', ncuCsv(120_000, 70)),
  ];
  await page.goto(await workspace.serve(...files));
  await visitEveryView(page);
  await tab(page, 'Compare').click();
  await expect(page.getByRole('heading', { level: 1 })).toContainText('is 3× faster than the baseline');
  await expect(region(page, 'Kernels of both reports')).toContainText('120 µs40.0 µs▼ 67 %');
  await expect(region(page, 'Speed of light')).toContainText('Memory91 %▲ 21 pts');
  await tab(page, 'Kernel').click();
  await expect(region(page, 'Stalls')).toContainText('Global memory31.5');
  await region(page, 'All metrics').getByText('lts__t_requests_srcunit_tex.max').hover();
  await expect(page.getByRole('tooltip')).toContainText('in the slices of the L2 cache, in the unit with the most');
});

for (const name of ['rtx3090-full.ncu-rep', 'titanv-metrics.nvprof', 't4-nsys.sqlite']) {
  test(`every view shows ${name}`, async ({ page, workspace }) => {
    const path = join(sharedReports, name);
    test.skip(!existsSync(path), '../shared/reports is absent');
    await page.goto(await workspace.serve(path));
    await expect(region(page, 'Verdict')).toContainText('Measured on');
    await visitEveryView(page);
  });
}
