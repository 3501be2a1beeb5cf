import type { FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../common/limits.js';
import { RateLimited } from './rate-limit.js';

const WINDOW_MS = 60_000;

/** Where a request came from. `forwardedFor` tells apart the clients of a proxy, but a direct client can forge it. */
export interface ClientAddress {
  peer: string;
  forwardedFor: string;
}

export function getClientAddress({ ip, headers }: FastifyRequest): ClientAddress {
  // A proxy appends the address that it sees, so only the last entry is not the client's own text.
  const lastEntry = String(headers['x-forwarded-for'] ?? '')
    .split(',')
    .at(-1)!;
  return { peer: ip, forwardedFor: lastEntry.trim().slice(0, 64) };
}

/**
 * Counts distinct wrong keys per client, per peer address and per process: a program that retries one revoked key
 * is not guessing. A refused attempt is not counted, so one client of a proxy cannot use up the proxy's allowance,
 * while forged headers or many addresses gain a fixed factor.
 * It is synchronous, so that concurrent guesses cannot all pass before the first is counted.
 */
export class WrongKeyLimit {
  readonly #digestsByScope = new LRUCache<string, Set<string>>({
    max: 4 * LIMITS.wrongKeysPerProcess,
    ttl: WINDOW_MS,
  });

  #listScopes({ peer, forwardedFor }: ClientAddress): [scope: string, limit: number][] {
    return [
      [`client ${peer} ${forwardedFor}`, LIMITS.wrongKeysPerClient],
      [`peer ${peer}`, LIMITS.wrongKeysPerPeer],
      ['process', LIMITS.wrongKeysPerProcess],
    ];
  }

  /** Throws `RateLimited` if the client has no attempt left. */
  requireAllowance(address: ClientAddress): void {
    for (const [scope, limit] of this.#listScopes(address)) {
      if ((this.#digestsByScope.get(scope)?.size ?? 0) >= limit)
        throw new RateLimited('Too many wrong keys were sent.', this.#digestsByScope.getRemainingTTL(scope));
    }
  }

  countFailure(address: ClientAddress, keyDigest: string): void {
    for (const [scope] of this.#listScopes(address)) {
      const digests = this.#digestsByScope.get(scope);
      if (digests) digests.add(keyDigest);
      else this.#digestsByScope.set(scope, new Set([keyDigest]));
    }
  }
}
