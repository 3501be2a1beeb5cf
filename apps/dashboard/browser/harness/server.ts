import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { QUICK_START, TestServer } from '../../../server/test/support/server.js';
import { until } from '../../../server/test/support/until.js';

const KOLMO = fileURLToPath(new URL('../../../cli/bin/kolmo.js', import.meta.url));

export type Server = Awaited<ReturnType<typeof startServer>>;

/** The built server in a child process, on a free port, with a database of its own. On PostgreSQL a worker runs its jobs. */
export async function startServer() {
  const store = await TestServer.newStore();
  /** The one directory that the server may import from. */
  const root = join(store.folder, 'pictures');
  await mkdir(root);
  const key = randomUUID();
  async function spawnKolmo(...args: string[]) {
    const child = spawn(
      process.execPath,
      [...QUICK_START, KOLMO, ...args, '--data-dir', store.dataDir, '--allow-import', root],
      {
        env: { ...process.env, DATABASE_URL: store.databaseUrl ?? '', KOLMO_ADMIN_KEY: key },
        stdio: ['ignore', 'pipe', 'inherit'],
      },
    );
    const exited = once(child, 'exit');
    const url = await new Promise<string>((resolve, reject) => {
      createInterface(child.stdout).on('line', (line) => {
        const address = /http:\/\/[\d.:]+/.exec(line);
        if (address) resolve(address[0]);
      });
      void exited.then(([status]) => reject(new Error(`The server ended with status ${status}.`)));
    });

    return { child, exited, url };
  }
  const jobOptions = store.databaseUrl ? ['--no-jobs'] : [];
  const spawnServer = (port: string) => spawnKolmo('serve', '--port', port, ...jobOptions);
  let serverProcess = await spawnServer('0');
  const worker = store.databaseUrl ? await spawnKolmo('worker', '--port', '0') : undefined;
  const { url } = serverProcess;

  async function api(query: string, variables = {}): Promise<any> {
    const response = await fetch(`${url}/graphql`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', Authorization: `Bearer ${key}` },
      body: JSON.stringify({ query, variables }),
      signal: AbortSignal.timeout(30_000),
    });
    const { data, errors } = await response.json();
    if (errors) throw new Error(errors[0].message);
    return data;
  }

  /** Waits for a job to end, and returns its state. */
  function waitForJob(id: string): Promise<string> {
    return until(async () => {
      const { job } = await api('query ($id: ID!) { job(id: $id) { state } }', { id });
      return job.state !== 'QUEUED' && job.state !== 'RUNNING' && job.state;
    });
  }

  /** Makes a collection through the API, and imports a directory into it if one is given. */
  async function createCollection(
    name: string,
    path?: string,
    { labelsFromFolders = true } = {},
  ): Promise<void> {
    await api('mutation ($name: String!) { createCollection(name: $name) { name } }', { name });
    if (!path) return;
    const { importFolder } = await api(
      `mutation ($name: String!, $path: String!, $labelsFromFolders: Boolean) {
        importFolder(collection: $name, path: $path, labelsFromFolders: $labelsFromFolders) { id }
      }`,
      { name, path, labelsFromFolders },
    );
    expect(await waitForJob(importFolder.id)).toBe('SUCCEEDED');
  }

  async function kill(): Promise<void> {
    serverProcess.child.kill('SIGKILL');
    await serverProcess.exited;
  }

  /** Kills the server, awaits `duringOutage`, and starts it again on the same port. */
  async function restart(duringOutage: () => Promise<void>): Promise<void> {
    await kill();
    await duringOutage().finally(async () => (serverProcess = await spawnServer(new URL(url).port)));
  }

  async function stop(): Promise<void> {
    worker?.child.kill('SIGKILL');
    await Promise.all([kill(), worker?.exited]);
    await store.remove();
  }

  return { url, key, root, api, waitForJob, createCollection, restart, stop };
}
