import assert from 'node:assert/strict';
import type { BenchServer } from '../common/server.js';
import type { Stopwatch } from './stopwatch.js';

export const COLLECTION = 'growth';
export const IN = `collection: "${COLLECTION}"`;

/** A server with one collection, and the ways of asking it that the rows share. */
export class Session {
  constructor(
    readonly server: BenchServer,
    readonly watch: Stopwatch,
    /** In the gallery's order. */
    readonly keys: readonly string[],
  ) {}

  /** The value of an operation's only root field. */
  async ask<Value>(operation: string, variables?: object): Promise<Value> {
    return Object.values(await this.server.ask<Record<string, Value>>(operation, variables))[0];
  }

  /** The value of a field of the collection. */
  async read<Value>(field: string): Promise<Value> {
    const query = `{ collection(name: "${COLLECTION}") { value: ${field} } }`;
    return (await this.ask<{ value: Value }>(query)).value;
  }

  /** Makes a step that must change `count` facts, and gives its id. */
  async edit(mutation: string, count: number): Promise<string> {
    const { id, changeCount } = await this.ask<{ id: string; changeCount: number }>(
      `mutation { ${mutation} { id changeCount } }`,
    );
    assert.equal(changeCount, count, mutation);
    return id;
  }

  undo(id: string): Promise<unknown> {
    return this.ask(`mutation { undoEdit(${IN}, id: ${id}) { restoredCount } }`);
  }

  /** Starts a job and waits for it. */
  async job(mutation: string): Promise<void> {
    await this.server.finish((await this.ask<{ id: string }>(`mutation { ${mutation} { id } }`)).id);
  }

  async waitForJobs(): Promise<void> {
    const { nodes } = await this.ask<{ nodes: { id: string }[] }>(
      '{ jobs(states: [QUEUED, RUNNING]) { nodes { id } } }',
    );
    for (const { id } of nodes) await this.server.finish(id);
  }

  /** Reads a file of the collection to its end. */
  async download(name: string): Promise<void> {
    const { url, adminKey } = this.server.running;
    const headers = { authorization: `Bearer ${adminKey}` };
    const response = await fetch(`${url}/files/${name}?collection=${COLLECTION}`, { headers });
    assert.equal(response.status, 200);
    await response.body?.pipeTo(new WritableStream());
  }
}
