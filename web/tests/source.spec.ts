import { expect, type Page } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { button, region, sharedReports, test, testBothWays, type Workspace } from './support/fixtures';

const scene = (workspace: Workspace) => [workspace.simulated()];
const layered = (workspace: Workspace) => [workspace.layered()];
const lines = (page: Page) => region(page, 'Source lines');
const instructions = (page: Page) => region(page, 'Instructions');
const current = (page: Page, pane = 'Source lines') => region(page, pane).locator('.current');
const loadSectors = 'l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum';

/** The scene as if its file had had two more lines at the top, and another line 8. */
function earlierVersion(workspace: Workspace): string[] {
  const path = join(workspace.folder, 'earlier.wgr');
  const edit = `UPDATE instruction SET line = line + 2;
    UPDATE source_file SET content = 'a' || char(10) || 'b' || char(10) || replace(content, '% 512', '% 256')`;
  if (!existsSync(path)) {
    copyFileSync(workspace.simulated(), path);
    execFileSync('python3', [
      '-c',
      'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])',
      path,
      edit,
    ]);
  }
  return [workspace.simulated(), '--baseline', path];
}

testBothWays('the code can be searched, and a line gone to', scene, async (page, url) => {
  await page.goto(`${url}#view=source`);
  await page.getByLabel('Search the code').fill('ST.GLOBAL');
  await expect(page.getByRole('status')).toHaveText('1 match');
  await button(page, 'Next match').click();
  await expect(instructions(page).locator('.current.found')).toContainText('st.global');
  await page.getByLabel('Search the code').fill('cudaMalloc');
  await expect(page.getByRole('status')).toHaveText('2 matches');
  await page.getByLabel('Search the code').press('Shift+Enter');
  await expect(current(page)).toContainText('cudaMalloc(&data');
  await expect(page.getByRole('status')).toHaveText('2 of 2');
  await page.keyboard.press('Escape');
  await page.keyboard.press('g');
  await page.keyboard.type('4\n');
  await expect(current(page)).toContainText('constexpr int count');
  for (const key of ['End', 'ArrowUp', 'ArrowUp']) await page.keyboard.press(key);
  await expect(current(page)).toContainText('The call');
  await expect(current(page)).toBeInViewport();
});

testBothWays('inlined code counts at its call, and namesake files are told apart', layered, async (page, url) => {
  await page.goto(`${url}#view=source&heat=${loadSectors}`);
  const call = lines(page).locator('.code-row', { hasText: 'The call' });
  // A warp's gather touches 32 sectors, and the left part 8 of the 12 that the right part does.
  await expect(call.locator('.heat')).toHaveText('↳1.28 k77 %');
  await call.click();
  await expect(current(page, 'Instructions')).toContainText(/1\.02 k.*ld\.global/);
  await expect(instructions(page).locator('.linked', { hasText: 'ld.global' })).toHaveCount(2);
  await page.getByLabel('With inlined calls').uncheck();
  await expect(call.locator('.heat')).toHaveText('');
  await expect(page.getByLabel('File', { exact: true }).locator('option')).toContainText([
    'left/part.h',
    'right/part.h',
  ]);
});

testBothWays('two runs stand side by side, line for line', earlierVersion, async (page, url) => {
  await page.goto(`${url}#view=source`);
  await button(page, 'Beside the baseline').click();
  const baseline = region(page, 'Baseline’s lines');
  await expect(baseline.locator('.current.changed')).toContainText(/524 k.*10.*% 256/);
  await expect(lines(page).locator('.changed')).toHaveText([/% 512/]);
  await baseline.getByText('taken').click();
  await expect(current(page).locator('> .number')).toHaveText('7');
});

test('several counts stand beside each line, and a line leads to its hottest instruction', async ({
  page,
  workspace,
}) => {
  await page.setViewportSize({ width: 1366, height: 768 });
  await page.goto(
    `${await workspace.serve(workspace.simulated())}#view=source&line=8&heat=${loadSectors}&columns=none`,
  );
  await expect(current(page, 'Instructions')).toContainText('ld.global');
  await expect(current(page, 'Instructions').locator('.from-line')).toBeInViewport({ ratio: 1 });
  await page.getByText('Columns').click();
  await page.getByLabel('Global store sectors', { exact: true }).check();
  await page.getByRole('checkbox', { name: 'Global store requests' }).check();
  await page.keyboard.press('Escape');
  await expect(current(page).locator('.extra')).toHaveText(['524 k', '16.4 k']);
  await button(page, 'PTX').click();
  await expect(lines(page)).toHaveCount(0);
  await page.setViewportSize({ width: 1280, height: 800 });

  await page.keyboard.press('1');
  await page.getByRole('link', { name: 'scene.cu:8' }).first().click();
  await expect(current(page, 'Instructions')).toContainText(/^524 k.*st\.global/);
});

test('the menu of kernels keeps the focus while one loads', async ({ page, workspace }) => {
  for (const view of ['kernel', 'source']) {
    await page.goto('about:blank');
    await page.goto(`${await workspace.serve(workspace.simulated())}#view=${view}`);
    const menu = page.getByLabel('Kernel', { exact: true });
    await menu.press('ArrowDown');
    await expect(view === 'kernel' ? page.getByRole('heading', { level: 1 }) : current(page)).toContainText(
      /adjacent|to\[index\] =/,
    );
    await expect(menu).toBeFocused();
  }
});

test('measured counts and stalls stand beside the lines and SASS of a published report', async ({
  page,
  workspace,
}) => {
  const path = join(sharedReports, 'titanv-metrics.nvprof');
  test.skip(!existsSync(path), '../shared/reports is absent');
  await page.goto(`${await workspace.serve(path)}#view=source`);
  await expect(page.getByRole('heading', { name: 'SASS' })).toBeVisible();
  for (const pane of ['Source lines', 'Instructions']) {
    await expect(current(page, pane).locator('.heat .figure.measured')).toHaveText(/\d/);
    await expect(current(page, pane).locator('.stalls')).toHaveText(/^\d+ % [a-z]/);
  }
});

// From profiling/profiles of Lashi0812/CudaProgramming, commit 409a4c6. It was recorded with its source.
test('measured counts stand beside the text of a published report’s source', async ({ page, workspace }) => {
  const path = join(sharedReports, 'smemTranspose.ncu-rep');
  test.skip(
    !existsSync(path),
    'smemTranspose.ncu-rep is neither in ../shared/reports nor in WARPGLASS_PUBLISHED_REPORTS',
  );
  await page.goto(`${await workspace.serve(path)}#view=source&line=18`);
  await expect(current(page).locator('.figure.measured')).toHaveText(['30.3 k', '16.8 M']);
  await expect(current(page)).toContainText('C[ix * outerDim + iy]');
  await expect(current(page, 'Instructions')).toContainText(/^29\.1 k.*global memory.*0110st\.global/);
});
