import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Access, Credential } from '../auth/access.js';
import { getClientAddress } from '../auth/wrong-key-limit.js';
import type { Context } from '../graphql/context.js';

export type Caller = Pick<Context, 'credential' | 'viewer'>;

const callers = new WeakMap<FastifyRequest, Caller>();

/** Authenticates the request, and counts it against the key's rate limit. */
export async function identifyCaller(
  access: Access,
  request: FastifyRequest,
  credential: Credential | undefined,
): Promise<Caller> {
  // A WebSocket is identified again for each subscription, with the credential that opened it.
  const viewer = await (getCaller(request).viewer
    ? access.viewer(credential)
    : access.authenticate(credential, getClientAddress(request)));
  const caller = { credential, viewer };
  callers.set(request, caller);
  if (caller.viewer) await access.rate.count(caller.viewer);
  return caller;
}

/** The result of `identifyCaller`. */
export function getCaller(request: FastifyRequest): Caller {
  return callers.get(request) ?? {};
}

/** Aborts if the connection closes before the response is complete. */
export function createDisconnectSignal(reply: FastifyReply): AbortSignal {
  const gone = new AbortController();
  reply.raw.once('close', () => reply.raw.writableFinished || gone.abort());
  return gone.signal;
}
