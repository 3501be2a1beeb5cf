import { type ChildProcess, fork } from 'node:child_process';
import { KolmoError } from '@kolmo/core';
import type { Request } from './base/analysis.js';

type Answer = { result: unknown } | { error: unknown };

/** A decoder's process ended with a request in hand. The message is the signal or the exit status. */
export class DecoderDeath extends Error {}

/** A process that decodes, so that a crash in a native library, or a lack of memory, takes nothing else with it. */
export class Decoder {
  /** Resolves to the signal or the exit status. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcess;
  private readonly ready: Promise<unknown>;
  private waiting?: { resolve(answer: Answer): void; reject(error: Error): void };
  private death?: DecoderDeath;

  constructor(background: boolean) {
    this.child = fork(new URL('../dist/child.js', import.meta.url), background ? ['background'] : [], {
      // It does one thing at a time, and on one thread that finds its memory in the cache.
      env: { ...process.env, UV_THREADPOOL_SIZE: '1' },
      execArgv: ['--expose-gc'],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.ended = new Promise((resolve) => {
      this.child.on('error', ({ message }) => resolve(message));
      this.child.on('exit', (status, signal) => resolve(signal ?? `exit status ${status}`));
    });
    void this.ended.then((end) => {
      this.death = new DecoderDeath(end);
      this.waiting?.reject(this.death);
    });
    this.child.on('message', (answer: Answer) => this.waiting?.resolve(answer));
    this.ready = this.next();
  }

  /** Whether the process came as far as taking requests. If not, its death says nothing about a file. */
  started(): Promise<boolean> {
    return this.ready.then(
      () => true,
      () => false,
    );
  }

  /** One request at a time. */
  async ask(request: Request): Promise<unknown> {
    this.keepAwake(true);
    await this.ready;
    // If the process dies before it has read the request, its end tells why.
    this.child.send(request, () => {});
    const answer = await this.next();
    this.keepAwake(false);
    if ('error' in answer) throw KolmoError.revive(answer.error);
    return answer.result;
  }

  async stop(): Promise<void> {
    this.keepAwake(true);
    this.child.kill('SIGKILL');
    await this.ended;
  }

  private next(): Promise<Answer> {
    return new Promise((resolve, reject) =>
      this.death ? reject(this.death) : (this.waiting = { resolve, reject }),
    );
  }

  /** An idle decoder does not keep the program from ending. */
  private keepAwake(awake: boolean): void {
    for (const handle of [this.child, this.child.channel]) handle?.[awake ? 'ref' : 'unref']();
  }
}
