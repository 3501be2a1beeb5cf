/**
 * Lets a finished request die in the young generation. V8 allocates a closure that is assigned to a property in the old
 * one, and graphql-js has such a closure over each asynchronous execution. Through it the context and the result would
 * survive every scavenge, which then pauses all requests several times as long.
 */
import { RequestCache } from '@pothos/plugin-scope-auth';
import type { FormattedExecutionResult } from 'graphql';
import type { Context } from './context.js';

/** Call it only if no resolver is still running, as one may be after an error. */
export function releaseContext(context: Context): void {
  // This WeakMap's value refers to its key, which has the same effect.
  RequestCache.clearForContext(context);
  Object.assign(context, { reply: undefined });
}

/** Serialises `result`, and empties its data. */
export function stringifyAndRelease(result: FormattedExecutionResult): string {
  const text = `${JSON.stringify(result)}\n`;
  for (const field in result.data) result.data[field] = null;
  return text;
}
