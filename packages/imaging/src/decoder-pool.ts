import { KolmoError } from '@kolmo/core';
import { Mutex, Semaphore } from 'async-mutex';
import type { Request } from './base/analysis.js';
import { Decoder, DecoderDeath } from './decoder.js';

const IDLE_MILLISECONDS = 30_000;

/** Decoders that start when they are needed, and end when they have been idle for a while. */
export class DecoderPool {
  private readonly places: Semaphore;
  private readonly aloneTurns = new Mutex();
  private readonly living = new Set<Decoder>();
  private readonly idle = new Map<Decoder, NodeJS.Timeout>();
  private readonly closing = new AbortController();

  constructor(
    size: number,
    private readonly background: boolean,
  ) {
    this.places = new Semaphore(size);
  }

  /** Rejects with a DecoderDeath if the process dies, which may or may not be the request's doing. */
  run(request: Request): Promise<unknown> {
    return this.places.runExclusive(async () => {
      const decoder = this.take();
      try {
        return await decoder.ask(request);
      } finally {
        this.closing.signal.throwIfAborted();
        if (this.living.has(decoder)) this.rest(decoder);
      }
    });
  }

  /** Runs a request in a new process that does nothing else. If that dies too, rejects with DECODER_CRASHED. */
  runAlone(request: Request): Promise<unknown> {
    return this.aloneTurns.runExclusive(async () => {
      const decoder = this.start();
      try {
        return await decoder.ask(request);
      } catch (error) {
        this.closing.signal.throwIfAborted();
        if (!(error instanceof DecoderDeath)) throw error;
        if (!(await decoder.started())) throw new Error('The decoder cannot start.', { cause: error });
        throw new KolmoError(
          'DECODER_CRASHED',
          `The file crashed the decoder (${error.message}), or needs more memory than there is. Export it again.`,
        );
      } finally {
        await decoder.stop();
      }
    });
  }

  /** Rejects all work, waiting or under way. */
  async close(): Promise<void> {
    this.closing.abort(new Error('The analyser is closed.'));
    await Promise.all([...this.living].map((decoder) => decoder.stop()));
  }

  /** The decoder that worked last, so that the others can time out. */
  private take(): Decoder {
    const decoder = [...this.idle.keys()].at(-1) ?? this.start();
    this.wake(decoder);
    return decoder;
  }

  private start(): Decoder {
    this.closing.signal.throwIfAborted();
    const decoder = new Decoder(this.background);
    this.living.add(decoder);
    void decoder.ended.then(() => {
      this.living.delete(decoder);
      this.wake(decoder);
    });
    return decoder;
  }

  private rest(decoder: Decoder): void {
    const retire = (): void => {
      this.wake(decoder);
      void decoder.stop();
    };
    this.idle.set(decoder, setTimeout(retire, IDLE_MILLISECONDS).unref());
  }

  private wake(decoder: Decoder): void {
    clearTimeout(this.idle.get(decoder));
    this.idle.delete(decoder);
  }
}
