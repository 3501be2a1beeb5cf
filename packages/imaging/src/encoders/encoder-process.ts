/**
 * Runs a user's encoder in a child process, so that one which crashes or hangs affects nothing else. The process starts
 * on first use, takes one batch at a time, and is killed after a timeout or when it has been idle.
 */
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { KolmoError, splitIntoBatches } from '@kolmo/core';
import type { Raster, VectorEncoder } from '@kolmo/distance';
import { Mutex } from 'async-mutex';
import type { EncoderReply, EncoderRequest } from './messages.js';

const IDLE_TIMEOUT_MS = 10 * 60_000;
const ENTRY_POINT = new URL('../../dist/encoders/main.js', import.meta.url);

class EncoderProcess {
  readonly #mutex = new Mutex();
  #child?: ChildProcess;
  #idleTimer?: NodeJS.Timeout;

  constructor(private readonly encoder: VectorEncoder) {}

  /** Requests that are not `background` go first. */
  encode(request: EncoderRequest, background: boolean): Promise<Float32Array[]> {
    return this.#mutex.runExclusive(() => this.#send(request), background ? 0 : 1);
  }

  async #send(request: EncoderRequest): Promise<Float32Array[]> {
    const { name, timeoutSeconds } = this.encoder;
    clearTimeout(this.#idleTimer);
    const child = this.#child?.connected ? this.#child : this.#start();
    const listeners = new AbortController();
    const { signal } = listeners;
    let isTimedOut = false;
    // This timer also keeps the event loop alive, which the child does not.
    const timer = setTimeout(() => {
      isTimedOut = true;
      child.kill('SIGKILL');
      listeners.abort();
    }, 1000 * timeoutSeconds);
    try {
      // A failure to send shows as the child's exit.
      child.send(request, () => {});
      const reply = await Promise.race([
        once(child, 'message', { signal }).then(([message]) => message as EncoderReply),
        once(child, 'exit', { signal }).then(([code, killSignal]): EncoderReply => ({
          error: `its process ended with ${killSignal ?? `exit code ${code}`}`,
        })),
      ]);
      if ('vectors' in reply) return reply.vectors;
      throw new KolmoError('ENCODER_FAILED', `Encoder "${name}" failed: ${reply.error.replace(/\.$/, '')}.`);
    } catch (error) {
      if (!isTimedOut) throw error;
      this.#child = undefined;
      throw new KolmoError(
        'ENCODER_TIMEOUT',
        `Encoder "${name}" did not answer within ${timeoutSeconds} s, and was stopped. Raise its "timeoutSeconds" or lower its "batchSize".`,
      );
    } finally {
      clearTimeout(timer);
      listeners.abort();
      this.#idleTimer = setTimeout(() => child.connected && child.disconnect(), IDLE_TIMEOUT_MS).unref();
    }
  }

  #start(): ChildProcess {
    const { file, revision, name } = this.encoder;
    // Its standard output goes to standard error, so that a model's logging cannot corrupt `--json`.
    const child = fork(ENTRY_POINT, [file, revision, name], {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 2, 2, 'ipc'],
    });
    child.on('error', () => {}).unref();
    child.channel?.unref();
    return (this.#child = child);
  }
}

const processes = new WeakMap<VectorEncoder, EncoderProcess>();

function getProcess(encoder: VectorEncoder): EncoderProcess {
  return processes.getOrInsertComputed(encoder, () => new EncoderProcess(encoder));
}

export async function encodeImages(
  encoder: VectorEncoder,
  rasters: readonly Raster[],
  background = false,
): Promise<Float32Array[]> {
  const vectors: Float32Array[] = [];
  for (const images of splitIntoBatches(rasters, encoder.batchSize))
    vectors.push(...(await getProcess(encoder).encode({ images }, background)));
  return vectors;
}

export async function encodeText(encoder: VectorEncoder, text: string): Promise<Float32Array> {
  return (await getProcess(encoder).encode({ texts: [text] }, false))[0];
}
