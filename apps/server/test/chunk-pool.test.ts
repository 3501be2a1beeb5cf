import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { ChunkPool } from '../src/platform/files/chunk-pool.js';

test.each([10_000, 300_000])(
  'a slow client receives every byte from buffers of %i bytes',
  async (capacity) => {
    const [expectedHash, receivedHash] = [createHash('sha256'), createHash('sha256')];
    const buffers = new Set();
    let chunkCount = 0;
    await using server = createServer((_, response) => {
      const pool = new ChunkPool(capacity);
      function* generateChunks() {
        for (let index = 0; index < 16e6 / capacity; index++) {
          const shares = [0.3, 0.6, 0.2, index === 3 ? 1.5 : 0];
          const pieces = shares.map((share, offset) => Buffer.alloc(share * capacity, `${index} ${offset}`));
          for (const piece of pieces) expectedHash.update(piece);
          for (const chunk of pool.joinPieces(pieces)) {
            buffers.add(chunk.buffer);
            chunkCount++;
            yield chunk;
          }
        }
      }
      pool.createStream(generateChunks()).pipe(response);
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    const [response] = await once(get({ host: '127.0.0.1', port, agent: false }), 'response');
    for await (const chunk of response) await setImmediate(receivedHash.update(chunk));
    expect(receivedHash.digest('hex')).toBe(expectedHash.digest('hex'));
    expect(buffers.size).toBeLessThan(chunkCount / 10);
  },
);
