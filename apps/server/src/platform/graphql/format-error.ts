import { KolmoError } from '@kolmo/core';
import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import { toFailure } from '../common/errors.js';
import type { Log } from '../common/log.js';
import { createRedactor } from '../common/redact.js';

const redact = createRedactor({});

/** GraphQL quotes an invalid variable in full, and it may be a file. The cause is at the end of the message. */
function shorten(message: string): string {
  return message.length > 1000 ? `${message.slice(0, 300)} … ${message.slice(-500)}` : message;
}

const INVALID_NUMBER =
  /^Variable "\$(\w+)" has invalid value(?: at \S*?(?:\.(\w+))?(?:\[\d+\])*)?: (Int|Float) cannot represent (non 32-bit)?[^:]*: (.*)$/;

/** Rewords a failed coercion of a numeric variable, which a form shows to whoever typed the number. */
function rewordInvalidNumber(message: string): string {
  const [, variable, field = variable, type, isOutOfRange, value] = INVALID_NUMBER.exec(message) ?? [];
  if (!variable) return message;
  if (isOutOfRange) return `The number ${value} is out of range for "${field}".`;
  return `Expected a ${type === 'Int' ? 'whole' : 'finite'} number for "${field}", but received ${value}.`;
}

/** Assigns every error a stable code, and hides internal errors. */
export function formatError(
  formatted: GraphQLFormattedError,
  error: unknown,
  log: Log,
): GraphQLFormattedError {
  const cause = (error instanceof GraphQLError && error.originalError) || error;
  const inRequest = error instanceof GraphQLError && !error.path && !(cause instanceof KolmoError);
  const { code, message } = inRequest
    ? { code: formatted.extensions?.code, message: rewordInvalidNumber(shorten(formatted.message)) }
    : toFailure(cause, log);
  return {
    ...formatted,
    message: redact(shorten(message)),
    extensions: { code: code ?? 'GRAPHQL_VALIDATION_FAILED' },
  };
}
