import type { ChildProcess } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import type { BenchServer } from '../common/server.js';

export const CAP_MEGABYTES = 1024;

/** The sum of the `/proc/PID/status` fields that match `pattern`, over a process and its decoder processes. */
async function sumStatusBytes({ pid }: ChildProcess, pattern: RegExp): Promise<number> {
  // Any of them may have just ended.
  const read = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');
  const decoders = (await read(`/proc/${pid}/task/${pid}/children`)).match(/\d+/g) ?? [];
  let kilobytes = 0;
  for (const each of [pid, ...decoders]) {
    for (const [, amount] of (await read(`/proc/${each}/status`)).matchAll(pattern))
      kilobytes += Number(amount);
  }
  return 1024 * kilobytes;
}

/** What a cap would count: resident memory less the program files, which the system shares and can drop. */
export async function residentMegabytes(child: ChildProcess): Promise<number> {
  return (await sumStatusBytes(child, /^Rss(?:Anon|Shmem):\s*(\d+)/gm)) / 2 ** 20;
}

/** Resident memory with the program files. */
export function readResidentBytes(child: ChildProcess): Promise<number> {
  return sumStatusBytes(child, /^VmRSS:\s*(\d+)/gm);
}

/** One of the server's metrics that has no labels. */
export async function metric(server: BenchServer, name: string): Promise<number> {
  const { url, adminKey } = server.running;
  const response = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${adminKey}` } });
  const line = (await response.text()).split('\n').find((text) => text.startsWith(`${name} `));
  if (!line) throw new Error(`The server has no metric ${name}.`);
  return Number(line.slice(name.length));
}
