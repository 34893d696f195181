import { expect } from '@playwright/test';
import { addressPart, orders, region, scene, searchTimeline, tab, test, withCublas } from './support/fixtures';

test('the summary leads from the verdict and its advice to the line', async ({ page, workspace }) => {
  await page.goto(await workspace.serve(workspace.simulated()));
  await expect(region(page, 'Verdict')).toContainText(/Simulated .*RTX 3090/);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(
    /^scattered takes ~\d+ % of kernel time, and is limited by/,
  );
  const advice = region(page, 'Advice').getByRole('listitem').filter({ hasText: 'uncoalesced-global' });
  await expect(advice).toContainText('32 sectors where 4 would do');
  await advice.getByRole('link', { name: 'scene.cu:8' }).click();
  await expect(region(page, 'Source lines').locator('.current')).toContainText('to[index % 512');
  await page.goBack();
  await expect(region(page, 'Verdict')).toBeVisible();
});

test('a library call is shown as one, and asks for no counters', async ({ page, workspace }) => {
  workspace.run('--gpu', 'rtx3090', '-o', 'cublas.wgr', withCublas, 'beside_a_kernel');
  await page.goto(await workspace.serve(`${workspace.folder}/cublas.wgr`));
  const headline = page.getByRole('heading', { level: 1 });
  await expect(headline).toHaveText(/^cublasSgemm, a library call, takes .* add_one is limited by/);
  await expect(region(page, 'Advice')).toContainText('Nothing to fix.');
  await headline.getByRole('link', { name: 'cublasSgemm' }).click();
  for (const view of ['Kernel', 'Source']) {
    await tab(page, view).click();
    await expect(region(page, 'Library call')).toBeVisible();
    await expect(page.locator('.command')).toHaveCount(0);
  }
});

test('causes come before all else', async ({ page, workspace }) => {
  await page.goto(await workspace.serve(workspace.simulated('-k', 'scatered')));
  await expect(page.locator('main > *').first()).toContainText('scattered');
  await expect(page.locator('main > *').first()).toHaveAccessibleName(/^Cause: /);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('No kernel was profiled.');
  await tab(page, 'Kernel').click();
  await expect(page.getByRole('main')).toHaveText('This report has no launches.');
});

test('the timeline links a kernel to its call and to its details', async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve(workspace.simulated())}#view=timeline`);
  const details = region(page, 'Selected event');
  await searchTimeline(page, 'SCATTER');
  await expect(details.getByRole('heading', { level: 2 })).toHaveText('scattered');
  await details.getByRole('link', { name: 'cudaLaunchKernel' }).click();
  await expect(details.getByRole('heading', { level: 2 })).toHaveText('cudaLaunchKernel');
  await details.getByRole('link', { name: 'scattered' }).click();
  await details.getByRole('link', { name: 'Kernel details' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('scattered');
});

test('the kernel view draws its counts, each with its origin and meaning', async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve(workspace.simulated())}#view=kernel`);
  await expect(region(page, 'Speed of light').locator('.figure.estimated').first()).toHaveText(/^~/);
  await expect(region(page, 'Roofline').getByRole('listitem')).toHaveText([/^DRAM.*FLOP\/B/, /^L2/, /^L1/]);
  await expect(page.getByRole('img', { name: 'Memory diagram' })).toContainText(/2\.00 MiB\[S] global loads/);
  await expect(page.getByRole('img', { name: 'Memory diagram' })).toContainText(/16\.0 MiB\[S] global stores/);
  await expect(region(page, 'Instruction mix')).toContainText(/ld\.global~?16,\d{3}/);
  await expect(region(page, 'Stalls').locator('.bars .figure.estimated').first()).toHaveText(/^~/);
  await expect(region(page, 'Launch')).toContainText(/likely ~[\d.]+ µs to ~[\d.]+ µs/);
  await page.getByLabel('Search metrics').fill('global store sectors op_st l1tex');
  const row = region(page, 'All metrics').locator('tbody tr');
  await expect(row.locator('.figure.simulated')).toHaveText('524,288');
  await row.locator('code').hover();
  await expect(page.getByRole('tooltip')).toContainText('The 32-byte pieces of memory that global stores touched');
});

test('occupancy answers what-ifs as the CUDA calculator does', async ({ page, workspace }) => {
  const url = await workspace.serve(workspace.simulated());
  // An SM of this GPU has 48 warp slots, 16 block slots, 65,536 registers and 100 KiB, of which each block reserves 1.
  const cases = { 'threads=32': 33, 'threads=1024': 67, 'registers=65': 50, 'shared=50176': 33, 'shared=50177': 17 };
  for (const [supposition, percent] of Object.entries(cases)) {
    await page.goto(`${url}#view=kernel&${supposition}`);
    await expect(region(page, 'Occupancy')).toContainText(`calculated${percent} %`);
  }
  await page.getByRole('button', { name: 'Reset' }).click();
  await page.getByRole('spinbutton', { name: 'Registers' }).fill('129');
  await page.keyboard.press('Enter');
  await expect(region(page, 'Occupancy')).toContainText('calculated17 % limited by registers');
});

test('source and PTX are linked both ways, with heat and advice in place', async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve(workspace.simulated())}#view=source`);
  const [lines, instructions] = [region(page, 'Source lines'), region(page, 'Instructions')];
  await expect(lines.locator('.current + .code-note')).toContainText('32 sectors where 4 would do');
  await expect(lines.locator('.current .heat')).toContainText('524 k');
  await expect(lines.locator('.current .stalls')).toHaveText(/^~\d+ % [a-z]/);
  await expect(lines).toContainText('</script><img src=x');
  await expect(instructions.locator('.linked', { hasText: 'st.global' })).toBeVisible();
  await instructions.getByText('%tid.x').click();
  await expect(lines.locator('.current')).toContainText('threadIdx.x');
  await page.getByLabel('Heat by').selectOption({ label: 'global load sectors' });
  await lines.press('ArrowDown');
  await expect(lines.locator('.current .heat')).toContainText('65.5 k');
});

test('without source, the lines keep their numbers and counts', async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve(workspace.simulated('--no-source', '-c', '1'))}#view=source`);
  await expect(region(page, 'Source lines').locator('.current')).toHaveText(/^524 k100 %.*8$/);
  await expect(page.getByRole('main')).not.toContainText('from[index]');
});

test('any launch can be the baseline, in charts and tables', async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve(workspace.simulated())}#view=kernel`);
  await page.getByRole('button', { name: 'Use as baseline' }).click();
  await page.getByLabel('Kernel', { exact: true }).selectOption({ label: 'adjacent' });
  await expect(page.getByRole('img', { name: 'Memory diagram' })).toContainText('global stores ▼ 88 %');
  await expect(region(page, 'Roofline').locator('.point.baseline').first()).toBeVisible();
  await tab(page, 'Compare').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(/^adjacent is ~[\d.]+× faster than the baseline/);
  await expect(region(page, 'Metrics that changed')).toBeVisible();
  await page.getByRole('button', { name: '2 launches' }).click();
  await page.getByRole('link', { name: 'Launch 3' }).click();
  await expect(region(page, 'This launch')).toContainText('1 block of 64 threads');
});

test('the system view names the GPU and the command', async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve(workspace.simulated())}#view=system`);
  await expect(region(page, 'Run')).toContainText(scene);
  await expect(page.getByRole('region', { name: /^GPU 0: .*RTX 3090/ })).toContainText('SMs82');
  await expect(region(page, 'Processes')).toContainText('6.00 MiB device');
});

test('keys switch view and theme, and the address keeps both', async ({ page, workspace }) => {
  await page.goto(await workspace.serve(workspace.simulated()));
  await expect(region(page, 'Verdict')).toBeVisible();
  await page.keyboard.press('t');
  await page.keyboard.press('6');
  await expect.poll(() => addressPart(page, 'view')).toBe('system');
  await page.reload();
  await expect(region(page, 'Run')).toBeVisible();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog')).toContainText('Zoom to the selected event');
});

test('the command for a launch profiles just that launch', async ({ request, workspace }) => {
  for (const [options, id] of [
    [[], 3],
    [['-s', '1'], 2],
  ] as const) {
    const url = await workspace.serve(workspace.simulated(...options));
    const { command } = (await (await request.get(`${url}0/launch/${id}`)).json()) as { command: string };
    expect(workspace.run(...command.split(' ').slice(1)).status).toBe(0);
    const { launches } = JSON.parse(workspace.run('show', '--format', 'json').stdout) as { launches: object[] };
    expect(launches).toMatchObject([{ kernel: 'adjacent', block: [64, 1, 1] }]);
  }
});

test('a race comes first, and leads to both of its lines', async ({ page, workspace }) => {
  workspace.run('--gpu', 't4', '--checks', 'all', '-o', 'race.wgr', orders, 'event', 'racy');
  await page.goto(await workspace.serve(`${workspace.folder}/race.wgr`));
  const race = page.locator('main > *').first();
  await expect(race).toHaveAccessibleName('Cause: data-race');
  await expect(race.getByRole('listitem')).toHaveText([/The read/, /The write/]);
  await expect(region(page, 'Verdict')).toContainText('Checked for bugs');
  await race.getByRole('link').first().click();
  await expect(region(page, 'Source lines').locator('.current')).toContainText('The read');
  await region(page, 'Source lines').getByRole('note').filter({ hasText: 'writes here' }).getByRole('link').click();
  await expect(region(page, 'Source lines').getByRole('note').filter({ hasText: 'nothing orders' })).toBeVisible();
});
