import { defineConfig } from '@playwright/test';
import { buildFolder, launchOptions } from './tests/support/machine.js';

export default defineConfig({
  testDir: 'tests',
  outputDir: `${buildFolder}/tests/viewer/results`,
  reporter: 'list',
  workers: 1,
  // Generous, since other tests share the cores.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: { launchOptions },
});
