import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { rankTrace } from './files';
import { buildFolder, projectFolder, startViewer, warpglass } from './machine.js';

export const scene = join(buildFolder, 'tests/viewer/scene');
export const gate = join(buildFolder, 'tests/files/gate');
export const orders = join(buildFolder, 'tests/order/orders');
export const withCublas = join(buildFolder, 'tests/libraries/with_kernels');
export const sharedReports = process.env.WARPGLASS_PUBLISHED_REPORTS ?? join(projectFolder, '../shared/reports');

/** A folder of reports, and the servers that show them. Each is made once, for all tests. */
export class Workspace {
  readonly folder = mkdtempSync(join(tmpdir(), 'warpglass-viewer-'));
  readonly env = { ...process.env, XDG_CACHE_HOME: this.folder };
  private readonly servers = new Map<string, Awaited<ReturnType<typeof startViewer>>>();

  run(...words: string[]): SpawnSyncReturns<string> {
    return spawnSync(warpglass, words, { env: this.env, cwd: this.folder, encoding: 'utf8', maxBuffer: 1 << 28 });
  }

  file(name: string, content: string): string {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  /** A simulation of tests/viewer/programs/scene.cu. */
  simulated(...options: string[]): string {
    const path = join(this.folder, `scene${options.join('')}.wgr`);
    if (!existsSync(path)) this.run('--gpu', 'rtx3090', ...options, '-o', path, scene);
    return path;
  }

  /** The other kernel of that program. */
  layered(): string {
    const path = join(this.folder, 'layered.wgr');
    if (!existsSync(path)) this.run('--gpu', 'rtx3090', '-o', path, scene, 'layered');
    return path;
  }

  /** Both ranks of rankTrace. */
  job(): string {
    const path = join(this.folder, 'job.wgr');
    if (!existsSync(path))
      this.run('merge', '-o', path, ...[0, 1].map((rank) => this.file(`${rank}.json`, rankTrace(rank))));
    return path;
  }

  /** The address of the page as one file. */
  exported(...words: string[]): string {
    const path = join(this.folder, `${words.join().replace(/\W/g, '').slice(-100)}.html`);
    if (!existsSync(path)) writeFileSync(path, this.run('show', ...words, '--format', 'html').stdout);
    return pathToFileURL(path).href;
  }

  async serve(...words: string[]): Promise<string> {
    const server = this.servers.get(words.join()) ?? (await startViewer(['--no-open', ...words], this.env));
    this.servers.set(words.join(), server);
    return server.url;
  }

  async close(): Promise<void> {
    for (const server of this.servers.values()) await server.stop();
    rmSync(this.folder, { recursive: true });
  }
}

export const test = base.extend<object, { workspace: Workspace; sharedPage: Page }>({
  workspace: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const workspace = new Workspace();
      await use(workspace);
      await workspace.close();
    },
    { scope: 'worker' },
  ],
  // A new tab costs more than most tests do, and the page keeps nothing but its address.
  sharedPage: [
    async ({ browser }, use) => use(await browser.newPage({ viewport: { width: 1280, height: 800 } })),
    { scope: 'worker' },
  ],
  page: async ({ sharedPage: page }, use) => {
    const problems: string[] = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on(
      'console',
      (message) => message.text().includes('Content Security Policy') && problems.push(message.text()),
    );
    await use(page);
    await expect(page.locator('img')).toHaveCount(0);
    expect(await page.title()).not.toBe('taken');
    expect(problems).toEqual([]);
    await page.goto('about:blank');
  },
});

/** A test of a report, both served and as one file. */
export function testBothWays(
  title: string,
  report: (workspace: Workspace) => string[],
  check: (page: Page, url: string) => Promise<void>,
): void {
  test(title, async ({ page, workspace }) => {
    for (const url of [await workspace.serve(...report(workspace)), workspace.exported(...report(workspace))]) {
      await test.step(url.startsWith('file') ? 'as one file' : 'served', () => check(page, url));
    }
  });
}

export const button = (page: Page | Locator, name: string): Locator => page.getByRole('button', { name, exact: true });
export const region = (page: Page, name: string): Locator => page.getByRole('region', { name, exact: true });
export const tab = (page: Page, name: string): Locator => page.getByRole('navigation').getByRole('link', { name });
export const addressPart = (page: Page, name: string) =>
  new URLSearchParams(new URL(page.url()).hash.slice(1)).get(name);

export async function settled(page: Page): Promise<void> {
  await expect(page.locator('main > *').first()).toBeAttached();
  await expect(page.locator('[aria-busy=true]')).toHaveCount(0);
}

export async function searchTimeline(page: Page, text: string): Promise<void> {
  await page.getByLabel('Search events').fill(text);
  await page.keyboard.press('Enter');
  await page.getByLabel('Search events').blur();
}
