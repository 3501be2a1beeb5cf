// Runs PGlite off the main thread, and speaks the PostgreSQL wire protocol over the thread's port.
import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { protocol } from '@electric-sql/pglite';
import { openDurablePGlite } from './durable-pglite.js';

export interface Packet {
  connection: number;
  bytes: Uint8Array;
}

export interface Start {
  folder: string;
  /** Whether the previous worker thread failed. */
  again: boolean;
}

/** Recovery may need two new segments of the log. */
const RECOVERY_BYTES = 32 * 2 ** 20;
const ERROR_RESPONSE = 'E'.charCodeAt(0);

const port = parentPort as MessagePort;
const { folder, again } = workerData as Start;

function requireSpace(): void {
  const { bavail, bsize } = statfsSync(dirname(folder));
  if (bavail * bsize >= RECOVERY_BYTES) return;
  throw Object.assign(new Error(`There is no space left for the database in ${folder}.`), { code: 'ENOSPC' });
}

if (again) requireSpace();
const database = await openDurablePGlite(folder).catch((error: unknown) => {
  requireSpace();
  throw error;
});

/**
 * After a FATAL or PANIC error, such as a log that cannot grow, a real PostgreSQL ends and recovers from its log.
 * PGlite would go on with its memory half changed, so the thread must end in its place.
 */
function requireAlive(messages: Buffer): void {
  for (let index = 0, end; index + 5 <= messages.length; index = end) {
    end = index + 1 + messages.readUInt32BE(index + 1);
    if (messages[index] !== ERROR_RESPONSE) continue;
    const fields = messages.toString('utf8', index + 5, end).split('\0');
    const field = (type: string): string | undefined => fields.find((text) => text[0] === type)?.slice(1);
    if (field('V') !== 'ERROR') throw Object.assign(new Error(field('M')), { code: field('C') });
  }
}

async function exchange(bytes: Uint8Array): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  // Each chunk is a view of a buffer that PostgreSQL fills again.
  let messages: Buffer;
  try {
    await database.execProtocolRawStream(bytes, { onRawData: (chunk) => chunks.push(chunk.slice()) });
  } finally {
    // Where PostgreSQL gave a cause before it crashed, that is the one to report.
    requireAlive((messages = Buffer.concat(chunks)));
  }
  return messages;
}

async function handlePacket({ connection, bytes }: Packet): Promise<void> {
  // Only a connection's first message starts with a zero. All connections share one session, so a new one
  // must not inherit what the last left open.
  if (bytes[0] === 0) await exchange(protocol.serialize.query('ROLLBACK; DEALLOCATE ALL'));
  port.postMessage({ connection, bytes: await exchange(bytes) } satisfies Packet);
}

async function close(): Promise<void> {
  await database.close();
  port.close();
}

// A failure rejects the queue, which ends the thread and tells the main one why.
let queue = Promise.resolve();
port.on('message', (message: Packet | 'close') => {
  queue = queue.then(() => (message === 'close' ? close() : handlePacket(message)));
});
