import { createClient } from 'graphql-ws';
import WebSocket from 'ws';

interface Options {
  key?: string;
  headers?: Record<string, string>;
  variables?: Record<string, unknown>;
  /** Stops after this many results. */
  most?: number;
  onFirst?: () => void;
  onEach?: (result: any) => void;
}

/** The results of a subscription. It rejects with the errors of a refusal, or with the event of a closed socket. */
export async function follow(url: string, query: string, options: Options): Promise<any[]> {
  const { key, headers, variables, most, onFirst, onEach } = options;
  const client = createClient({
    url: `${url.replace('http', 'ws')}/graphql`,
    connectionParams: { key },
    retryAttempts: 0,
    webSocketImpl: class extends WebSocket {
      constructor(address: string, protocol: string) {
        super(address, protocol, { headers });
      }
    },
  });
  const results: any[] = [];
  for await (const result of client.iterate({ query, variables })) {
    onEach?.(result);
    if (results.push(result) === 1) onFirst?.();
    if (results.length === most) break;
  }
  return results;
}
