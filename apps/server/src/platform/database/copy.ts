import { once } from 'node:events';
import pg from 'pg';
import { withClient } from './client.js';

/** The signature, flags and extension length that precede the first row of COPY's binary format. */
const HEADER_BYTES = 19;

/** The offsets in a row of an `int` and a `bytea`: a field count, then each field's length and value. */
const ROW = { id: 6, length: 10, bytes: 14 };

/**
 * The results of `select`, which has no parameters and returns an `int` id and a `bytea`. Null values are omitted. It
 * uses COPY, since the driver receives the values of any other statement as hexadecimal text.
 */
export async function copyBytesById(pool: pg.Pool, select: string): Promise<Map<number, Uint8Array>> {
  const values = new Map<number, Uint8Array>();
  let start = HEADER_BYTES;
  // PostgreSQL sends one message per row. The driver reuses the message's memory.
  const handleCopyData = ({ chunk }: { chunk: Buffer }): void => {
    const row = chunk.subarray(start);
    start = 0;
    if (row.readInt16BE() > 0 && row.readInt32BE(ROW.length) >= 0)
      values.set(row.readInt32BE(ROW.id), Buffer.from(row.subarray(ROW.bytes)));
  };
  await withClient(pool.connect(), async (client) => {
    const query = Object.assign(new pg.Query(`COPY (${select}) TO STDOUT (FORMAT binary)`), {
      handleCopyData,
    });
    await once(client.query(query), 'end');
  });
  return values;
}
