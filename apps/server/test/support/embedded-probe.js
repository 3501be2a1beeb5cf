// Opens the embedded database in a folder, and prints what its safety rests on.
import fs from 'node:fs';
import { join } from 'node:path';
import { openDurablePGlite } from '../../dist/platform/database/durable-pglite.js';
import { maintainEmbedded } from '../../dist/platform/database/maintenance.js';

const folder = process.argv[2];
const pglite = await openDurablePGlite(folder);
const rows = async (text, values) => (await pglite.query(text, values)).rows;
await rows('CREATE TABLE t (n int)');

const synced = [];
const { fsyncSync } = fs;
fs.fsyncSync = (fd) => {
  synced.push(fs.fstatSync(fd).ino);
  fsyncSync(fd);
};
await rows('INSERT INTO t SELECT generate_series(1, 1000)');
const log = join(folder, 'pg_wal');
const commitSyncedLog = fs.readdirSync(log).some((name) => synced.includes(fs.statSync(join(log, name)).ino));

// Each switch moves the log on by a whole segment.
for (let segment = 0; segment < 5; segment++)
  await pglite.exec('INSERT INTO t VALUES (0); SELECT pg_switch_wal()');
const checkpoint = async () => (await rows('SELECT redo_lsn FROM pg_control_checkpoint()'))[0].redo_lsn;
const before = await checkpoint();
await maintainEmbedded({ embedded: true, pool: pglite, rows: ({ text, values }) => rows(text, values) });
const [{ reltuples }] = await rows("SELECT reltuples FROM pg_class WHERE relname = 't'");

process.stdout.write(
  JSON.stringify({ commitSyncedLog, checkpointed: (await checkpoint()) !== before, reltuples }),
);
await pglite.close();
