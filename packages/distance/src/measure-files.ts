/**
 * Loads users' measures and encoders from files, under Node. A measure holds functions, so it cannot be sent to a worker thread or
 * a decoder's process: each of those loads the same files, which it learns of through the environment.
 */
import { createHash } from 'node:crypto';
// eslint-disable-next-line no-restricted-imports -- A separate entry point, which no browser loads.
import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { KolmoError } from '@kolmo/core/errors';
import * as toolkit from './index.js';
import type { MeasureDefinition } from './base/measure.js';
import { addMeasure } from './registry.js';
import { parseEncoder, type VectorEncoder } from './user-encoder.js';
import { userMeasure } from './user-measure.js';

const INHERITED = 'KOLMO_INTERNAL_MEASURES';

interface Loaded {
  file: string;
  revision: string;
  /** Without `create`, which JSON drops. */
  definitions: Omit<MeasureDefinition, 'create'>[];
}

/** Set in the thread that called `loadMeasureFiles`, which may also run a thread's tasks. */
let hasLoadedFiles = false;

const loadedEncoders = new Map<string, VectorEncoder>();

/** The encoders that `loadMeasureFiles` has found, by name. */
export const encoders: ReadonlyMap<string, VectorEncoder> = loadedEncoders;

/** Call it once, before any thread or decoder starts. The files run with all the rights of this process. */
export async function loadMeasureFiles(files: readonly string[]): Promise<void> {
  const loaded: Loaded[] = [];
  for (const file of new Set(files)) {
    const { revision, definitions, encoders: declared } = await readMeasureFile(file);
    for (const encoder of declared) {
      if (loadedEncoders.getOrInsert(encoder.name, encoder) !== encoder)
        throw new KolmoError(
          'INVALID_MEASURE',
          `There is already an encoder "${encoder.name}". Choose another name.`,
        );
    }
    for (const definition of definitions) {
      addMeasure(definition);
      toolkit.parseMeasure(definition.name);
    }
    if (definitions.length > 0) loaded.push({ file, revision, definitions });
  }
  hasLoadedFiles = true;
  process.env[INHERITED] = JSON.stringify(loaded);
}

/** For the entry point of a thread or a decoder. A file that has changed since fails its own measures and no others. */
export async function inheritMeasures(): Promise<void> {
  if (hasLoadedFiles) return;
  for (const { file, revision, definitions } of JSON.parse(process.env[INHERITED] ?? '[]') as Loaded[]) {
    const now = await readMeasureFile(file).catch(() => undefined);
    const create = (): never => {
      throw new KolmoError(
        'INVALID_MEASURE',
        `A measure's file has changed since Kolmo started. Restart it.`,
      );
    };
    const usable =
      now?.revision === revision ? now.definitions : definitions.map((one) => ({ ...one, create }));
    usable.forEach(addMeasure);
  }
}

export async function readMeasureFile(
  file: string,
): Promise<{ revision: string; definitions: MeasureDefinition[]; encoders: VectorEncoder[] }> {
  try {
    const revision = createHash('sha256')
      .update(await readFile(file))
      .digest('hex')
      .slice(0, 12);
    const { default: define } = (await import(pathToFileURL(file).href)) as { default?: unknown };
    if (typeof define !== 'function')
      throw new Error('its default export must be a function that gives a measure');
    // The package is handed over, since a file outside an npm project cannot import it.
    const exported = [await (define as (kolmo: typeof toolkit) => unknown)(toolkit)].flat();
    const isEncoder = (item: unknown): item is object => 'encoder' in Object(item);
    return {
      revision,
      definitions: exported
        .filter((item) => !isEncoder(item))
        .map((item) => userMeasure(item, file, revision)),
      encoders: exported.filter(isEncoder).map((item) => parseEncoder(item, file, revision)),
    };
  } catch (error) {
    if (error instanceof KolmoError) throw error;
    const hint = error instanceof SyntaxError ? ` To see where, run: node --check ${file}` : '';
    const cause = error instanceof Error ? error.message : String(error);
    throw new KolmoError('INVALID_MEASURE', `Cannot load the measure file ${file}: ${cause}.${hint}`);
  }
}
