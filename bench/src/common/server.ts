import { fork, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SERVER_MALLOC_ENVIRONMENT } from '@kolmo/cli/runtime';
import { KolmoError } from '@kolmo/core';
import type { ServerOptions } from '@kolmo/server';
import type { StoreOptions } from '@kolmo/server/database';
import pg from 'pg';
import { scratchFolder } from './harness.js';

/** The databases to measure: the embedded one, and a Postgres if KOLMO_TEST_DATABASE_URL names one. */
export function databases(): { name: string; postgres?: string }[] {
  const postgres = process.env.KOLMO_TEST_DATABASE_URL;
  return [{ name: 'embedded' }, ...(postgres ? [{ name: 'Postgres', postgres }] : [])];
}

export async function freshDatabase(postgres: string): Promise<{ url: string; drop(): Promise<void> }> {
  const name = `kolmo_bench_${randomUUID().replaceAll('-', '')}`;
  const pool = new pg.Pool({ connectionString: postgres });
  await pool.query(`CREATE DATABASE ${name}`);
  return {
    url: Object.assign(new URL(postgres), { pathname: `/${name}` }).href,
    drop: () => pool.query(`DROP DATABASE ${name} WITH (FORCE)`).then(() => pool.end()),
  };
}

/** `fetch` would cost more than a quick query does. */
export async function postJson(
  url: string,
  body: object,
  agent: Agent,
  headers: object = {},
): Promise<unknown> {
  const post = request(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    agent,
  });
  const [response] = (await once(post.end(JSON.stringify(body)), 'response')) as [IncomingMessage];
  return json(response);
}

export interface ServerError {
  message: string;
  extensions: { code: string };
}

/** Asking about a job takes time from it, so the pauses grow with the time that it has run. */
const POLL = { least: 25, share: 0.04, most: 250 };

/** A server on a new store, in its own process so that the client's work is not counted as the server's. */
export class BenchServer {
  /** What the server has logged. It is passed on to standard error too. */
  log = '';
  readonly #options: ServerOptions;
  readonly #removeStore: () => Promise<void>;
  readonly #agent = new Agent({ keepAlive: true });
  #running?: { child: ChildProcess; url: string; adminKey: string };

  private constructor(options: ServerOptions, removeStore: () => Promise<void>) {
    this.#options = options;
    this.#removeStore = removeStore;
  }

  /** With `postgres`, the store is a new database on that server. End it with `dispose`. */
  static async create({
    allowImport = [],
    postgres,
  }: {
    allowImport?: string[];
    postgres?: string;
  }): Promise<BenchServer> {
    const folder = await scratchFolder();
    const database = postgres ? await freshDatabase(postgres) : undefined;
    const options = {
      port: 0,
      host: '127.0.0.1',
      dataDir: folder.path,
      allowImport,
      importDirs: [],
      databaseUrl: database?.url,
    };
    const server = new BenchServer(
      options,
      async () => void (await Promise.all([folder.remove(), database?.drop()])),
    );
    await server.start();
    return server;
  }

  async start(): Promise<void> {
    const child = fork(new URL('server-process.js', import.meta.url), [JSON.stringify(this.#options)], {
      // As `kolmo serve` sets it.
      env: { ...SERVER_MALLOC_ENVIRONMENT, ...process.env },
      stdio: ['ignore', 'inherit', 'pipe', 'ipc'],
    });
    child.stderr?.on('data', (chunk: Buffer) => (this.log += chunk.toString())).pipe(process.stderr);
    const [ready] = (await Promise.race([once(child, 'message'), once(child, 'exit')])) as unknown[];
    if (!ready || typeof ready !== 'object') throw new Error('The server did not start.');
    this.#running = { child, ...(ready as { url: string; adminKey: string }) };
  }

  async stop(): Promise<void> {
    const child = this.#running?.child;
    this.#running = undefined;
    if (!child?.connected) return;
    child.disconnect();
    await once(child, 'exit');
  }

  async dispose(): Promise<void> {
    await this.stop();
    await this.#removeStore();
  }

  get store(): StoreOptions {
    return this.#options;
  }

  /** The bytes of the main thread's JavaScript heap that a full garbage collection leaves. */
  async measureLiveHeap(): Promise<number> {
    const { child } = this.running;
    child.send('measure the heap');
    return (await once(child, 'message'))[0] as number;
  }

  /** Runs a statement on the server's Postgres. */
  async sql<Row extends object>(text: string): Promise<Row[]> {
    const client = new pg.Client(this.#options.databaseUrl);
    await client.connect();
    return (await client.query<Row>(text).finally(() => client.end())).rows;
  }

  get running(): { child: ChildProcess; url: string; adminKey: string } {
    if (!this.#running) throw new Error('The server is not running.');
    return this.#running;
  }

  /** The data of a GraphQL operation. Any error is thrown, with its code. */
  async ask<Data>(query: string, variables: object = {}, key = this.running.adminKey): Promise<Data> {
    const { url } = this.running;
    const { data, errors } = (await postJson(`${url}/graphql`, { query, variables }, this.#agent, {
      authorization: `Bearer ${key}`,
    })) as { data: Data; errors?: ServerError[] };
    if (errors) throw new KolmoError(errors[0].extensions.code, errors[0].message);
    return data;
  }

  async finish(id: string): Promise<void> {
    for (const start = performance.now(); ;) {
      const { job } = await this.ask<{ job: { state: string; error?: { message: string } } }>(
        'query ($id: ID!) { job(id: $id) { state error { message } } }',
        { id },
      );
      if (job.state === 'SUCCEEDED') return;
      if (!['QUEUED', 'RUNNING'].includes(job.state)) throw new Error(job.error?.message ?? job.state);
      await sleep(Math.min(POLL.most, Math.max(POLL.least, POLL.share * (performance.now() - start))));
    }
  }

  /** Makes a collection of a folder, and waits until it is searchable. */
  async importFolder(collection: string, path: string): Promise<void> {
    const { importFolder } = await this.ask<{ importFolder: { id: string } }>(
      `mutation ($collection: String!, $path: String!) {
        createCollection(name: $collection) { id }
        importFolder(collection: $collection, path: $path) { id }
      }`,
      { collection, path },
    );
    await this.finish(importFolder.id);
  }
}
