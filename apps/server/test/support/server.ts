import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { ServerOptions } from '../../src/index.js';
import { expireLeases, quickStore, type Store } from './store.js';
import { until } from './until.js';

/** Flags of Node. Optimising a test's server, and above all Postgres's WebAssembly, would cost more than it saves. */
export const QUICK_START = ['--wasm-tiering-budget=100000000', '--no-opt', '--single-threaded-gc'];

const JOB = `id state done total error { code message } skipped { nodes { path reason } } notes { nodes { path reason } }`;

/** The built server in a child process. Build it before running tests. */
export class TestServer {
  url = '';
  signInUrl = '';
  adminKey = '';
  /** What the server has logged. */
  log = '';
  #child?: ChildProcess;
  #calls = 0;

  store!: Store;

  static on(store: Store): TestServer {
    return Object.assign(new TestServer(), { store });
  }

  static newStore(embedded?: boolean): Promise<Store> {
    return quickStore(async (blank) => (await TestServer.on(blank).start()).stop(), embedded);
  }

  start(options: Partial<ServerOptions> = {}, env: Record<string, string> = {}): Promise<this> {
    return this.#spawn('start', options, env);
  }

  startWorker(options: Partial<ServerOptions> = {}, env: Record<string, string> = {}): Promise<this> {
    return this.#spawn('startWorker', options, env);
  }

  async #spawn(command: string, options: Partial<ServerOptions>, env: Record<string, string>): Promise<this> {
    // No test may reach the bucket of whoever runs it.
    const inherited = Object.entries(process.env).filter(([name]) => !/^(AWS|KOLMO_S3)_/.test(name));
    const { dataDir, databaseUrl, folder } = this.store;
    this.#child = fork(fileURLToPath(new URL('child.js', import.meta.url)), {
      execArgv: QUICK_START,
      env: { ...Object.fromEntries(inherited), KOLMO_LOG_LEVEL: '', KOLMO_RATE_LIMIT: '', ...env },
      stdio: ['ignore', 'inherit', 'pipe', 'ipc'],
    });
    this.#child.stderr!.on('data', (chunk) => (this.log += chunk));
    const defaults = {
      port: 0,
      host: '127.0.0.1',
      dataDir,
      databaseUrl,
      allowImport: [folder],
      importDirs: [],
    };
    try {
      return Object.assign(this, await this.#call(command, { ...defaults, ...options }));
    } catch (error) {
      await this.kill();
      throw error;
    }
  }

  #call(command: string, ...args: unknown[]): Promise<any> {
    const child = this.#child!;
    const id = ++this.#calls;
    return new Promise((resolve, reject) => {
      const died = () => reject(new Error(`The server died: ${this.log}`));
      const answered = (answer: any) => {
        if (answer.id !== id) return;
        child.off('message', answered).off('exit', died);
        if (answer.error) reject(Object.assign(new Error(), answer.error));
        else resolve(answer.result);
      };
      child.on('message', answered).on('exit', died).send({ id, command, args });
    });
  }

  async kill(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }

  /** Kills the only process of the store, and skips the wait for its leases to expire. */
  async crash(): Promise<void> {
    await this.kill();
    await expireLeases(this.store);
  }

  async stop(): Promise<void> {
    await this.#call('close');
    await this.kill();
  }

  async dispose(): Promise<void> {
    await this.kill();
    await this.store.remove();
  }

  /** Runs a statement on the server's own connection. */
  sql(text: string, values: unknown[] = []): Promise<any[]> {
    return this.#call('sql', text, values);
  }

  /** While paused, no job starts, so a test can set a job's state. */
  async setQueuesPaused(isPaused: boolean): Promise<void> {
    await this.sql('UPDATE pgboss.queue SET paused_on = CASE WHEN $1 THEN now() END', [isPaused]);
  }

  /** What `work` made the server do: its statements, those of the queue and chores aside, and the files it decoded. */
  async cost(work: () => Promise<unknown>): Promise<{ statements: string[]; decoded: number }> {
    await this.#call('takeCounts');
    await work();
    return this.costSinceLast();
  }

  /** The minimum over several calls of `work`, which excludes the statements of a concurrent refit. */
  async countStatements(work: () => Promise<unknown>): Promise<number> {
    const counts: number[] = [];
    while (counts.length < 5) counts.push((await this.cost(work)).statements.length);
    return Math.min(...counts);
  }

  async costSinceLast(): Promise<{ statements: string[]; decoded: number }> {
    const { statements, decoded } = await this.#call('takeCounts');
    const chore =
      /pgboss|"memoryMb" = |GROUP BY kind, "collectionId"|^DELETE FROM "Task"|EXISTS\(SELECT .* FROM "public"."IndexPart"|pg_notify|pg_stat|pg_control|^VACUUM|^CHECKPOINT/;
    return { statements: statements.filter((text: string) => !chore.test(text)), decoded };
  }

  /** Jobs wait before they decode a batch, until `releaseJobs` is called. */
  holdJobs(): Promise<void> {
    return this.#call('holdBatches', Number.MAX_SAFE_INTEGER);
  }

  /**
   * Holds only batches of at most 20 files, so an import of 129 to 148 files commits its first batch and then waits.
   * The batch is chosen by size because concurrent tasks reach the decoders in any order.
   */
  holdLastBatch(): Promise<void> {
    return this.#call('holdBatches', 20);
  }

  isHeld(): Promise<boolean> {
    return this.#call('isHeld');
  }

  releaseJobs(): Promise<void> {
    return this.#call('holdBatches', 0);
  }

  post(
    query: string,
    variables = {},
    headers: object = { authorization: `Bearer ${this.adminKey}` },
  ): Promise<Response> {
    return fetch(`${this.url}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ query, variables }),
    });
  }

  /** The value of the operation's first field. An error rejects, with its `code` and `message`. */
  async ask(query: string, variables = {}, headers?: object): Promise<any> {
    const { data, errors } = JSON.parse(await (await this.post(query, variables, headers)).text());
    if (errors) throw Object.assign(new Error(errors[0].message), { code: errors[0].extensions.code });
    return Object.values(data)[0];
  }

  /** Waits until a job has ended, or meets `condition`. */
  job(id: string, condition = (job: any) => !['QUEUED', 'RUNNING'].includes(job.state)): Promise<any> {
    return until(async () => {
      const job = await this.ask(`query ($id: ID!) { job(id: $id) { ${JOB} } }`, { id });
      return condition(job) && job;
    });
  }

  /** Makes a key, and gives the headers that carry it. */
  async createKey(name: string, role: string, collections?: string[]): Promise<{ authorization: string }> {
    const mutation = `mutation ($name: String!, $role: Role!, $collections: [String!]) {
      createKey(name: $name, role: $role, collections: $collections) { secret } }`;
    const { secret } = await this.ask(mutation, { name, role: role.toUpperCase(), collections });
    return { authorization: `Bearer ${secret}` };
  }

  async createCollection(name: string): Promise<string> {
    return (await this.ask('mutation ($name: String!) { createCollection(name: $name) { name } }', { name }))
      .name;
  }

  /** `more` is further arguments, as GraphQL text. */
  async startImport(collection: string, path: string, more = ''): Promise<string> {
    const mutation = `mutation ($collection: String!, $path: String!) {
      importFolder(collection: $collection, path: $path ${more}) { id } }`;
    return (await this.ask(mutation, { collection, path })).id;
  }

  async importFolder(collection: string, path: string, more = ''): Promise<any> {
    return this.job(await this.startImport(collection, path, more));
  }

  putImages(collection: string, images: object[], more = ''): Promise<any[]> {
    const mutation = `mutation ($collection: String!, $images: [ImageInput!]!) {
      putImages(collection: $collection, images: $images ${more}) {
        key error { code message } image { key labels hash width height metadata thumbnailUrl previewUrl } } }`;
    return this.ask(mutation, { collection, images });
  }

  /** Every image's labels, by key. */
  async labels(collection: string): Promise<Record<string, string[]>> {
    const query =
      'query ($collection: String!) { collection(name: $collection) { images(first: 1000) { nodes { key labels } } } }';
    const { images } = await this.ask(query, { collection });
    return Object.fromEntries(images.nodes.map(({ key, labels }: any) => [key, labels]));
  }

  async similar(collection: string, to: object, options = {}): Promise<any> {
    const query = `query ($collection: String!, $to: Example!, $first: Int = 20, $after: String, $measure: String,
        $filter: ImageFilter, $maxDistance: Float) {
      similar(collection: $collection, to: $to, first: $first, after: $after, measure: $measure, filter: $filter,
        maxDistance: $maxDistance) { nodes { image { key } distance } exact measure pageInfo { hasNextPage endCursor } } }`;
    const matches = await this.ask(query, { collection, to, ...options });
    return { ...matches, keys: matches.nodes.map(({ image }: any) => image.key) };
  }
}

/** One server for the tests of a file. It must log nothing, unless a test expects it and clears `log`. */
export function sharedServer(): TestServer {
  const server = new TestServer();
  beforeAll(async () => {
    server.store = await TestServer.newStore();
    await server.start();
  });
  afterEach(() => {
    const { log } = server;
    server.log = '';
    expect(log).toBe('');
  });
  afterAll(() => server.dispose());
  return server;
}
