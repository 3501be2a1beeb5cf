import { KolmoError } from '@kolmo/core';
import type { Log } from './log.js';
import { detectOutage } from './outage.js';

/** An error as a caller sees it. */
export interface Failure {
  code: string;
  message: string;
}

export function invalidInput(message: string): KolmoError {
  return new KolmoError('BAD_USER_INPUT', message);
}

/** The part of an error that a caller may see. Internal errors are logged instead. */
export function toFailure(thrown: unknown, log: Log): Failure {
  const error = KolmoError.revive(thrown);
  if (error instanceof KolmoError) return { code: error.code, message: error.message };
  if ((error as Error | undefined)?.name === 'AbortError')
    return { code: 'CANCELLED', message: 'The caller has gone.' };
  const outage = detectOutage(error);
  if (outage) {
    log.warn({ err: error }, outage.message);
    return outage;
  }
  log.error({ err: error }, 'An operation failed.');
  return {
    code: 'INTERNAL_SERVER_ERROR',
    message: 'Something went wrong in the server. Its log has the cause.',
  };
}

/** It tests Prisma's code and not its class, since the command line loads this module. */
export function isUniqueViolation(error: unknown): boolean {
  return (error as { code?: unknown } | undefined)?.code === 'P2002';
}
