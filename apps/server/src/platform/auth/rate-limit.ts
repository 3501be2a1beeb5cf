import { KolmoError } from '@kolmo/core';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { invalidInput } from '../common/errors.js';
import { LIMITS } from '../common/limits.js';
import { setting } from '../common/settings.js';
import { ADMIN, type Viewer } from './viewer.js';

export class RateLimited extends KolmoError {
  readonly seconds: number;

  constructor(reason: string, retryAfterMs: number) {
    const seconds = Math.max(1, Math.ceil(retryAfterMs / 1000));
    super('RATE_LIMITED', `${reason} Try again in ${seconds} s.`);
    this.seconds = seconds;
  }
}

function readRequestsPerMinute(): number {
  const text = setting('KOLMO_RATE_LIMIT')?.trim() || String(LIMITS.requestsAMinute);
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw invalidInput(
    `Expected a whole number of requests a minute for KOLMO_RATE_LIMIT, but received "${text}".`,
  );
}

/** Counts each key's requests in this process. */
export class RateLimit {
  readonly #limiter = new RateLimiterMemory({ points: readRequestsPerMinute(), duration: 60 });

  async count({ id }: Viewer): Promise<void> {
    if (id === ADMIN.id) return;
    await this.#limiter.consume(id).catch(({ msBeforeNext }: RateLimiterRes) => {
      const limit = this.#limiter.points.toLocaleString('en');
      throw new RateLimited(`A key may make ${limit} requests a minute.`, msBeforeNext);
    });
  }
}
