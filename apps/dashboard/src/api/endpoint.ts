import { createClient } from 'graphql-ws';
import { BASE_PATH } from '@/lib/base-path';

export const ENDPOINT = `${BASE_PATH}/graphql`;

/** The server honours its cookie only beside this header, which a page of another origin cannot send. */
export const HEADERS = { 'X-Kolmo-CSRF': '1' };

/** Connects at the first subscription. */
export const socket = createClient({
  url: () => location.origin.replace(/^http/, 'ws') + ENDPOINT,
  lazyCloseTimeout: 5000,
  // `useLatestEvent` reconnects instead, since it must know when a subscription is interrupted.
  retryAttempts: 0,
});
