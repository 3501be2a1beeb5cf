import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { seededRandom } from '@kolmo/distance';
import { QUICK_START } from '../../server/test/support/server.js';

export const BIN = fileURLToPath(new URL('../bin/kolmo.js', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'kolmo-cli-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

export const CACHE = join(scratch, 'cache');
/** Nothing of the caller's own: no key, database, cache or data directory. */
const environment = (env) => ({ PATH: process.env.PATH, HOME: scratch, KOLMO_CACHE_DIR: CACHE, ...env });

export function kolmo(args, env = {}): Promise<{ status: any; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile(process.execPath, [BIN, ...args], { env: environment(env) }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

export async function kolmoJson(args, env = {}) {
  const { status, stdout, stderr } = await kolmo([...args, '--json'], env);
  if (status !== 0) throw new Error(`Exit status ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

/** Starts `kolmo serve` on a free port. */
export function serve(args, env = {}) {
  return listening(
    spawn(process.execPath, [...QUICK_START, BIN, 'serve', '--port', '0', ...args], {
      env: environment(env),
    }),
  );
}

/** Waits until a process of `kolmo serve` is ready. */
export async function listening(child) {
  const ended = once(child, 'close');
  let output = '';
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => /Sign in.*\n/.test((output += chunk)) && resolve(null));
    }
    void ended.then(() => reject(new Error(output)));
  });
  const stop = async (signal: NodeJS.Signals = 'SIGTERM') => child.kill(signal) && (await ended)[0];
  return { url: /listening on (\S+)/.exec(output)![1], output, stop };
}

/** Noisy stripes as a PPM. Pictures of one family share their colours and their grain. */
export function picture(family, member) {
  const [look, noise] = [seededRandom(family + 1), seededRandom(1000 * family + member + 1)];
  const colour = [look(), look(), look()].map((share) => 50 + 150 * share);
  const pixels = new Uint8Array(48 * 48 * 3).map(
    (_, at) => colour[at % 3] + 20 * Math.sin((at / 3) * 0.2618 * (family + 1)) + (10 + member) * noise(),
  );
  return Buffer.concat([Buffer.from('P6 48 48 255\n'), pixels]);
}

export function families(count, members) {
  const keys = Array.from({ length: count * members }, (_, at) => [Math.floor(at / members), at % members]);
  return Object.fromEntries(
    keys.map(([family, member]) => [`f${family}/${member}.ppm`, picture(family, member)]),
  );
}

export function createTestDirectory(
  files: Record<string, any> = {},
  root = mkdtempSync(join(scratch, 'folder-')),
) {
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), bytes);
  }
  return root;
}
