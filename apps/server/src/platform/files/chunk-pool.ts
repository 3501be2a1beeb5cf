import { Readable, Writable } from 'node:stream';

/**
 * Reuses the buffers of a response's chunks. A new buffer takes a page fault for each 4 KB, which costs several times
 * as much as filling it.
 */
export class ChunkPool {
  readonly #capacity: number;
  readonly #freeBuffers: Buffer[] = [];
  readonly #buffersByChunk = new WeakMap<Uint8Array, Buffer>();

  /** `capacity` is the size of each buffer. */
  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Copies `pieces` into as few chunks as hold them. */
  *joinPieces(pieces: readonly Buffer[]): Generator<Buffer> {
    for (let index = 0; index < pieces.length;) {
      const size = Math.max(this.#capacity, pieces[index].length);
      const buffer = (size === this.#capacity && this.#freeBuffers.pop()) || Buffer.allocUnsafeSlow(size);
      let length = 0;
      // From shared memory, `Buffer.concat` and `set` take eight times as long as `copy`.
      do length += pieces[index].copy(buffer, length);
      while (++index < pieces.length && length + pieces[index].length <= size);
      const chunk = buffer.subarray(0, length);
      this.#buffersByChunk.set(chunk, buffer);
      yield chunk;
    }
  }

  /** A stream to pipe to a response. A chunk's buffer is free again once the callback of its write has been called. */
  createStream(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Readable {
    const stream = Readable.from(chunks);
    stream.pipe = (response) => {
      const writer = new Writable({
        objectMode: true,
        highWaterMark: 1,
        write: (chunk: Uint8Array, _, done) =>
          void response.write(chunk, (error) => {
            // The owner of the response destroys `stream` when the connection is lost.
            if (error) return;
            const buffer = this.#buffersByChunk.get(chunk);
            if (buffer) this.#freeBuffers.push(buffer);
            done();
          }),
        final: (done) => void response.end(done),
      });
      Readable.prototype.pipe.call(stream, writer);
      return response;
    };
    return stream;
  }
}
