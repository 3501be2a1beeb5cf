/** Which file or encoder provides each vector set of a command. It loads no table reader. */
import { existsSync } from 'node:fs';
import { KolmoError } from '@kolmo/core';
import {
  applySetMetric,
  DEFAULT_VECTOR_SET,
  getVectorSetName,
  IDENTIFIER,
  type Measure,
} from '@kolmo/distance';
import { encoders } from '@kolmo/distance/measure-files';

export interface VectorOptions {
  /** Each is `FILE` or `SET=FILE`. */
  vectors?: string[];
  /** One for all of `vectors`, or one for each. */
  names?: string[];
  encoding?: string;
}

export interface VectorFile {
  readonly path: string;
  readonly names?: string;
  readonly encoding?: string;
}

/** By set name. */
export function listVectorFiles({
  vectors = [],
  names = [],
  encoding,
}: VectorOptions): Map<string, VectorFile> {
  if (names.length > 1 && names.length !== vectors.length)
    throw new KolmoError('INVALID_OPTION', 'Give --names once for all --vectors, or once for each.');
  const files = new Map<string, VectorFile>();
  vectors.forEach((text, index) => {
    const prefix = text.slice(0, Math.max(0, text.indexOf('='))).toLowerCase();
    const isNamed = IDENTIFIER.test(prefix) && !existsSync(text);
    const [set, path] = isNamed ? [prefix, text.slice(prefix.length + 1)] : [DEFAULT_VECTOR_SET, text];
    if (files.has(set))
      throw new KolmoError(
        'INVALID_OPTION',
        `Two --vectors are for the set "${set}". Name each, as SET=FILE.`,
      );
    files.set(set, { path, names: names[index] ?? names[0], encoding });
  });
  return files;
}

/** Throws unless a file or an encoder provides the set that `measure` reads. An encoder's set has its metric. */
export function resolveVectorSet(measure: Measure, options: VectorOptions): Measure {
  const set = getVectorSetName(measure);
  if (set === undefined || listVectorFiles(options).has(set)) return measure;
  if (encoders.has(set)) return applySetMetric(measure, encoders.get(set)!.metric);
  const hint =
    set === DEFAULT_VECTOR_SET ? 'FILE' : `${set}=FILE, or declare an encoder "${set}" in a measure file`;
  throw new KolmoError(
    'NEEDS_VECTORS',
    `Measure "${measure.spec}" compares your own vectors, of the set "${set}". Give them with --vectors ${hint}.`,
  );
}
