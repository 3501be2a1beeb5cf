/** PostgreSQL servers with pgvector on loopback, each in a temporary directory. */
import { execFile, execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chown, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { findFreePorts } from '../../core/test/ports.js';

/** The bin directory of a PostgreSQL that has pgvector. */
export const PGVECTOR_BIN = process.env.KOLMO_TEST_PGVECTOR_BIN || undefined;

const HOST = '127.0.0.1';
export const SHARD_PASSWORD = "shard's secret/7";

/** PostgreSQL refuses to run as root. */
function getOwner(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  return { uid, gid };
}

export class TestShard {
  #child?: ChildProcess;

  constructor(
    readonly dataDirectory: string,
    readonly port: number,
  ) {}

  /** The role "kolmo" has only the privileges that docs/deployment.md names. "postgres" is a superuser. */
  getUrl(role = 'kolmo'): string {
    return `postgres://${role}:${encodeURIComponent(SHARD_PASSWORD)}@${HOST}:${this.port}/postgres`;
  }

  async query(text: string, role = 'postgres'): Promise<any[]> {
    const client = new pg.Client(this.getUrl(role)).on('error', () => {});
    try {
      await client.connect();
      return (await client.query(text)).rows;
    } finally {
      await client.end();
    }
  }

  async start(): Promise<void> {
    const settings = { listen_addresses: HOST, port: this.port, unix_socket_directories: '', fsync: 'off' };
    const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
    const child = (this.#child = spawn(
      join(PGVECTOR_BIN!, 'postgres'),
      ['-D', this.dataDirectory, ...flags],
      {
        ...getOwner(),
        cwd: this.dataDirectory,
        env: {},
        stdio: ['ignore', 'ignore', 'pipe'],
      },
    ));
    let log = '';
    child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
    while (!(await this.query('SELECT').catch(() => false))) {
      if (child.exitCode !== null) throw new Error(`PostgreSQL did not start: ${log}`);
      await sleep(50);
    }
  }

  /** SIGQUIT ends all its processes without a checkpoint, so the next start recovers as after a crash. */
  async kill(): Promise<void> {
    if (this.#child?.kill('SIGQUIT')) await once(this.#child, 'exit');
    this.#child = undefined;
  }
}

export async function startShards(count: number) {
  const directory = await mkdtemp(join(tmpdir(), 'kolmo-shards-'));
  const owner = getOwner();
  if (owner.uid) await chown(directory, owner.uid, owner.gid!);
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { ...owner, cwd: directory });
  await writeFile(join(directory, 'password'), SHARD_PASSWORD, { mode: 0o644 });
  const flags =
    '--username=postgres --pwfile=password --auth=scram-sha-256 --no-locale --encoding=UTF8 --no-sync';
  await run(join(PGVECTOR_BIN!, 'initdb'), ...flags.split(' '), '0');
  for (let index = 1; index < count; index++) await run('cp', '-a', '0', String(index));

  const ports = await findFreePorts(count);
  const shards = ports.map((port, index) => new TestShard(join(directory, String(index)), port));
  await Promise.all(shards.map((shard) => shard.start()));
  for (const shard of shards) {
    await shard.query(`CREATE ROLE kolmo LOGIN PASSWORD ${pg.escapeLiteral(SHARD_PASSWORD)};
      ALTER DATABASE postgres OWNER TO kolmo; CREATE EXTENSION vector`);
  }
  await shards[0].query(
    'CREATE EXTENSION postgres_fdw; GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO kolmo',
  );
  return {
    shards,
    async stop() {
      await Promise.all(shards.map((shard) => shard.kill()));
      await rm(directory, { recursive: true, force: true });
    },
  };
}
