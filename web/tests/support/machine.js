// Where the build and the browser are, and how to start the viewer. The benchmark uses this too, so it is plain JavaScript.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { fileURLToPath, URL } from 'node:url';

export const projectFolder = fileURLToPath(new URL('../../..', import.meta.url));
export const buildFolder = process.env.WARPGLASS_BUILD_DIR ?? join(projectFolder, 'build');
export const warpglass = join(buildFolder, 'bin/warpglass');

function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const found =
    process.env.CHROMIUM ?? names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error('There is no chromium in PATH. Install it, or name a browser of its family in CHROMIUM.');
  return found;
}

export const launchOptions = { executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] };

/**
 * Runs `warpglass view`, until stop() is called.
 * @param {string[]} words
 * @param {NodeJS.ProcessEnv} env
 */
export async function startViewer(words, env = process.env) {
  const server = spawn(warpglass, ['view', ...words], { env });
  let errors = '';
  server.stderr.on('data', (text) => (errors += String(text)));
  const ended = once(server, 'close');
  for await (const url of createInterface(server.stdout)) {
    return { url, stop: () => server.kill() && ended };
  }
  await ended;
  throw new Error(errors);
}
