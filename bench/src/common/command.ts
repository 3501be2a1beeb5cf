import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { scratchFolder } from './harness.js';

export const KOLMO = fileURLToPath(new URL('../bin/kolmo.js', import.meta.resolve('@kolmo/cli')));

/** Runs the command line as a process of its own, and gives its standard output. */
export async function kolmo(args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  const options = { env: { ...process.env, ...env }, maxBuffer: Infinity };
  return (await promisify(execFile)(process.execPath, [KOLMO, ...args], options)).stdout;
}

/** Gives `work` the command line with a cache that starts empty. */
export async function withCli<Result>(
  work: (kolmo: (...args: string[]) => Promise<string>) => Promise<Result>,
): Promise<Result> {
  const cache = await scratchFolder();
  return work((...args) => kolmo(args, { KOLMO_CACHE_DIR: cache.path })).finally(() => cache.remove());
}
