// Figures and words that once misled.
import { expect } from '@playwright/test';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { changeText } from '../src/components/figure';
import { valueText } from '../src/format';
import { ncuCsv, pytorchTrace, rankTrace } from './support/files';
import { button, region, sharedReports, tab, test, testBothWays } from './support/fixtures';

test('a what-if is calculated, names its limit, and may not fit', async ({ page, workspace }) => {
  const url = await workspace.serve(workspace.file('0.json', rankTrace(0)));
  const cases = {
    'shared=100000': 'Does not fit for lack of shared memory',
    'shared=40000': '13 % limited by shared memory, if registers allow',
    'registers=128': '50 % limited by registers',
    'threads=32&registers=16': '50 % limited by block slots',
  };
  const answer = region(page, 'Occupancy').locator('.stat', { hasText: 'What if, calculated' });
  for (const [supposition, text] of Object.entries(cases)) {
    await page.goto(`${url}#view=kernel&${supposition}`);
    await expect(answer.locator('strong')).toHaveText(text);
    await expect(answer.locator('.measured')).toHaveCount(0);
  }
  await button(page, 'Reset').click();
  await expect(page.getByRole('spinbutton', { name: 'Registers' })).toHaveValue('');
  await expect(page.getByPlaceholder('unknown').first()).toBeVisible();
});

testBothWays(
  'a comparison leads with its reasons, and with the advice that went',
  (workspace) => [workspace.simulated()],
  async (page, url) => {
    await page.goto(`${url}#view=compare&launch=2&base=0.1`);
    await expect(region(page, 'What changed').locator('dl > div').first()).toContainText(/sectors.* → .*▼/);
    await expect(region(page, 'What changed')).toContainText(/no longer applies\s*uncoalesced-global/);
  },
);

test('a baseline without counters says so', async ({ page, workspace }) => {
  const files = [
    workspace.file('new.csv', ncuCsv(40_000, 91.237)),
    '--baseline',
    workspace.file('short.json', pytorchTrace(6)),
  ];
  await page.goto(`${await workspace.serve(...files)}#view=compare&base=1.1`);
  await expect(region(page, 'No counters in the baseline')).toBeVisible();
  await tab(page, 'Kernel').click();
  await expect(region(page, 'All metrics')).toContainText('91.24 %');
  await page.getByLabel('Search metrics').fill('per_second');
  await expect(region(page, 'All metrics')).toContainText('1.41 GHz');
  const mark = await page
    .locator('.stat .figure.measured')
    .first()
    .evaluate((figure) => getComputedStyle(figure, '::after').content);
  expect(mark).toContain('"M"');
});

test('compute is as busy as its busiest unit', async ({ request, workspace }) => {
  const url = await workspace.serve(workspace.simulated());
  const { loads, metrics } = (await (await request.get(`${url}0/launch/2`)).json()) as {
    loads: { metric: string; is_compute: boolean }[];
    metrics: Record<string, { value: number }>;
  };
  const busiest = loads.find(({ is_compute }) => is_compute)?.metric ?? '';
  expect(metrics['sm__throughput.avg.pct_of_peak_sustained_elapsed']?.value).toBe(metrics[busiest]?.value);
});

test('Back returns to the summary’s page and scroll', async ({ page, workspace }) => {
  await page.goto(await workspace.serve(workspace.file('0.json', rankTrace(0))));
  await button(page, 'Ranges').click();
  await region(page, 'Around the kernels').getByLabel('Next page').click();
  const link = region(page, 'Around the kernels').getByRole('link', { name: 'forward' });
  await link.scrollIntoViewIfNeeded();
  const scrolled = await page.evaluate(() => scrollY);
  expect(scrolled).toBeGreaterThan(100);
  await link.click();
  await expect(region(page, 'Selected event')).toContainText('forward');
  await page.goBack();
  await expect(link).toBeVisible();
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(scrolled);
});

test('a small estimate has one mark', () => {
  const estimate = (value: number) => ({ value, origin: 'estimated' as const });
  expect(valueText(estimate(0.2), 'percent')).toBe('under ~1 %');
  expect(changeText(estimate(1000), estimate(1001))).toBe('▼ <1 %');
});

const published = {
  'm60.nvp': [/-- \.\/a\.out/, /lacks the program's arguments/],
  't4-nsys.sqlite': [/--profile-from-start off .*-- python ARGUMENTS/],
  'rtx2070.nsight-cuprof-report': [/20 × 10 blocks/],
  'rtx3090-full.ncu-rep': [/by opcode.*FFMA/],
};
for (const [name, texts] of Object.entries(published)) {
  test(`the kernel view of ${name} says what the file does`, async ({ page, workspace }) => {
    test.skip(!existsSync(sharedReports), '../shared/reports is absent');
    await page.goto(`${await workspace.serve(join(sharedReports, name))}#view=kernel`);
    for (const text of texts) await expect(page.getByRole('main')).toContainText(text);
  });
}
