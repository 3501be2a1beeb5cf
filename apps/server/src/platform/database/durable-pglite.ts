import fs from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { ignoreUnsupportedSync, syncDirectory, syncTree } from '../files/durable.js';

/** The part of Emscripten's file system that syncing needs. These are internals: PGlite's version is pinned. */
interface Emscripten {
  NODEFS: NodeFileSystem;
}
interface NodeFileSystem {
  stream_ops: { fsync?: (stream: { nfd?: number; node: unknown }) => number };
  realPath(node: unknown): string;
  tryFSOperation(operation: () => void): void;
}

const ORDINARY_ERROR = 100;

/** WebAssembly memory is never returned to the system, whose page cache also holds the database's files. */
const SHARED_BUFFERS = '40MB';

/** PGlite's own file system answers fsync with success and does nothing. */
class SyncingFS extends NodeFS {
  override async init(...args: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...args);
    emscriptenOpts.preRun?.push((module: unknown) => addFsync((module as Emscripten).NODEFS));
    return { emscriptenOpts };
  }
}

function addFsync(files: NodeFileSystem): void {
  files.stream_ops.fsync = ({ nfd, node }) => {
    files.tryFSOperation(() => {
      if (nfd !== undefined) return fs.fsyncSync(nfd);
      // Emscripten holds no descriptor for a directory, and Windows cannot sync one.
      if (process.platform === 'win32') return;
      const directory = fs.openSync(files.realPath(node), 'r');
      try {
        fs.fsyncSync(directory);
      } catch (error) {
        ignoreUnsupportedSync(error);
      } finally {
        fs.closeSync(directory);
      }
    });
    return 0;
  };
}

/** A kill during initdb would leave an unusable directory, so it is renamed into place only when complete. */
async function initialise(directory: string): Promise<void> {
  const draft = `${directory}.kolmo-draft`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create({ fs: new NodeFS(draft) })).close();
  await syncTree(draft);
  await rename(draft, directory);
  await syncDirectory(dirname(directory));
}

/**
 * PostgreSQL leaves its main loop with one status for an ordinary error. PGlite swallows everything else, such as a
 * stack overflow, and runs the loop again on broken state, which may never answer. This makes the statement throw.
 */
function exposeTraps(database: PGlite): void {
  const postgres = database.Module;
  const { _PostgresMainLoopOnce: step, _PostgresMainLongJmp: recover } = postgres;
  let trap: Error | undefined;
  postgres._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (cause) {
      if ((cause as { status?: number }).status !== ORDINARY_ERROR)
        trap = new Error('Postgres crashed.', { cause });
      throw Object.assign(new Error(), { status: ORDINARY_ERROR });
    }
  };
  postgres._PostgresMainLongJmp = () => {
    if (trap) throw trap;
    recover();
  };
}

/** Opens PGlite so that a commit is on the disk when it returns. */
export async function openDurablePGlite(directory: string): Promise<PGlite> {
  if (!fs.existsSync(directory)) await initialise(directory);
  const database = await PGlite.create({
    fs: new SyncingFS(directory),
    // -F turns syncing off, and Emscripten ignores fdatasync, which is the default method.
    startParams: [
      ...PGlite.defaultStartParams.filter((word) => word !== '-F'),
      '-c',
      'wal_sync_method=fsync',
      '-c',
      `shared_buffers=${SHARED_BUFFERS}`,
    ],
  });
  exposeTraps(database);
  return database;
}
