import { expect } from '@playwright/test';
import { pathToFileURL } from 'node:url';
import { pytorchTrace } from './support/files';
import { region, searchTimeline, tab, test } from './support/fixtures';

test('one file holds every view, and works in a notebook’s frame', async ({ page, workspace }) => {
  const { stdout: html, stderr } = workspace.run('show', workspace.simulated(), '--format', 'html');
  expect(stderr).toBe('');
  await page.setContent('<iframe width="1200" height="700"></iframe>');
  await page.locator('iframe').evaluate((frame: HTMLIFrameElement, text) => (frame.srcdoc = text), html);
  const frame = page.frameLocator('iframe');
  await frame.getByRole('link', { name: 'scene.cu:8' }).click();
  await expect(frame.getByLabel('Source lines')).toContainText('</script><img src=x');
  await frame.getByRole('link', { name: 'Kernel', exact: true }).click();
  await expect(frame.getByRole('img', { name: /^Occupancy by/ })).toHaveCount(3);
  await frame.getByRole('button', { name: 'Use as baseline' }).click();
  await frame.getByLabel('Kernel', { exact: true }).selectOption({ label: 'adjacent' });
  await frame.getByRole('link', { name: 'Compare' }).click();
  await expect(frame.getByRole('heading', { level: 1 })).toHaveText(/^adjacent is ~[\d.]+× faster than the baseline/);
  await frame.getByRole('link', { name: 'Kernel', exact: true }).click();
  await frame.getByRole('link', { name: 'Show on timeline' }).click();
  await expect(frame.getByLabel('Selected event')).toContainText('cudaLaunchKernel');
  await frame.getByRole('link', { name: 'System' }).click();
  await expect(frame.getByLabel('Processes')).toContainText('scene');
  await expect(frame.getByRole('note')).toHaveCount(0);
});

test('past its size, the file keeps the summaries and says what it left out', async ({ page, workspace }) => {
  const { stdout: html, stderr } = workspace.run(
    'show',
    workspace.file('long.json', pytorchTrace(10_000)),
    '--format',
    'html',
  );
  expect(Buffer.byteLength(html)).toBeLessThanOrEqual(12e6);
  expect(stderr).toContain('leaves out some launches');
  await page.goto(pathToFileURL(workspace.file('long.html', html)).href);
  await expect(page.getByRole('note')).toContainText('This file leaves out some launches');
  await expect(region(page, 'Verdict')).toContainText('Launches10,000');
  await tab(page, 'Timeline').click();
  await searchTimeline(page, 'kernel_39');
  await expect(region(page, 'Selected event')).toContainText('Duration49.0 µs');
  await tab(page, 'Kernel').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('kernel_39');
});

test('a search in a trimmed file says that a match may have been left out', async ({ page, workspace }) => {
  const { stdout: html } = workspace.run('show', workspace.file('crowd.json', pytorchTrace(1100)), '--format', 'html');
  // As a file that had room for no more than the timeline's widest zoom.
  const trimmed = html.replace(/^<script type="application\/json" id="0\/tile\/\d+\/(?!31\/).*$/gm, '');
  await page.goto(`${pathToFileURL(workspace.file('trimmed.html', trimmed)).href}#view=timeline&find=kernel_39`);
  await expect(page.getByRole('status')).toHaveText('No match here. It may have been left out of this file.');
  expect(Buffer.byteLength(html)).toBeLessThan(2.5e6);
});
