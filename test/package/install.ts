import { execFile } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../scripts/dependencies.js';

export const run = promisify(execFile);
export const INSTALL_TIMEOUT = 600_000;

/** A folder outside the checkout that any user may read. It goes when the test file ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'kolmo-package-'));
  chmodSync(folder, 0o755);
  afterAll(() => rmSync(folder, { recursive: true, force: true }), INSTALL_TIMEOUT);
  return folder;
}

/** Packs the checkout as it was last built. */
export async function pack(into: string, ...flags: string[]) {
  const args = ['pack', '--ignore-scripts', '--json', '--pack-destination', into, ...flags];
  const [{ filename, files, bundled }] = JSON.parse((await run('npm', args, { cwd: ROOT })).stdout);
  return { tarball: join(into, filename), paths: files.map(({ path }) => path), bundled };
}

export async function install(cwd: string, ...args: string[]): Promise<void> {
  await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...args], { cwd });
}
