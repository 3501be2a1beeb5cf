import { Prisma } from '../../generated/prisma/client.js';
import { sql, type Sql } from './database.js';

/** Any number of rows as one parameter: a table `r` with the given columns, such as `id int, key text`. */
export function records(rows: readonly object[], columns: string): Sql {
  return sql`json_to_recordset(${JSON.stringify(rows)}::json) AS r(${Prisma.raw(columns)})`;
}

/** Like `records`, with a `bytes` column too. The bytes travel as they are, in one more parameter. */
export function recordsWithBytes(rows: readonly { bytes: Uint8Array }[], columns: string): Sql {
  let end = 1;
  const cuts = rows.map(({ bytes, ...row }) => ({
    ...row,
    start: (end += bytes.length) - bytes.length,
    size: bytes.length,
  }));
  const joined = Buffer.concat(rows.map(({ bytes }) => bytes));
  return sql`(SELECT r.*, substring(${joined}::bytea FROM r.start FOR r.size) AS bytes
    FROM ${records(cuts, `${columns}, start int, size int`)}) AS r`;
}

/** Any number of ids as one parameter, in the form that costs the driver least. */
export function intArray(ids: ArrayLike<number>): Sql {
  return sql`${`{${Array.from(ids).join()}}`}::text::int[]`;
}
