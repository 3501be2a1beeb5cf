import type { Failure } from './errors.js';

const DISK_FULL = {
  code: 'DISK_FULL',
  message:
    "The server's disk, or its database's, is full. Free some space and try again. Nothing that was stored is lost.",
};
const DATABASE_UNAVAILABLE = {
  code: 'DATABASE_UNAVAILABLE',
  message: 'The database cannot be reached. Try again in a moment: Kolmo reconnects by itself.',
};

/** The system's codes, and PostgreSQL's `disk_full`. */
const FULL_CODE = /^(ENOSPC|EDQUOT|53100)$/;
/**
 * PostgreSQL's connection exceptions, shutdowns and `too_many_connections`; Prisma's codes for the same; and the
 * system's, as the database is the only thing that the server connects to.
 */
const LOST_CODE =
  /^(080..|57P0[1-3]|53300|P100[128]|P1017|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH)$/;
/** pg gives these no code. */
const LOST_MESSAGE =
  /^(Connection terminated|Client has encountered a connection error|Client was closed|timeout exceeded when trying to connect|The embedded database stopped|(read|write|connect) E(CONNRESET|PIPE|TIMEDOUT)|connect ENOENT)/;
const LOST_KIND = /^(DatabaseNotReachable|ConnectionClosed|SocketTimeout|TooManyConnections)$/;

interface ErrorCause {
  code?: unknown;
  originalCode?: unknown;
  kind?: unknown;
  message?: unknown;
  cause?: unknown;
  meta?: { driverAdapterError?: unknown };
}

/** An error and those that it wraps. Prisma keeps the driver's in `meta`. */
function listCauses(error: unknown): ErrorCause[] {
  if (typeof error !== 'object' || error === null) return [];
  const cause = error as ErrorCause;
  return [cause, ...listCauses(cause.cause), ...listCauses(cause.meta?.driverAdapterError)];
}

/** The failure to report if the error is a full disk or a lost database connection. Neither needs a restart. */
export function detectOutage(error: unknown): Failure | undefined {
  const has = (pattern: RegExp, ...fields: (keyof ErrorCause)[]): boolean =>
    listCauses(error).some((cause) =>
      fields.map((field) => cause[field]).some((value) => typeof value === 'string' && pattern.test(value)),
    );
  if (has(FULL_CODE, 'code', 'originalCode')) return DISK_FULL;
  if (has(LOST_CODE, 'code', 'originalCode') || has(LOST_MESSAGE, 'message') || has(LOST_KIND, 'kind'))
    return DATABASE_UNAVAILABLE;
  return undefined;
}
