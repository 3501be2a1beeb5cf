/** The worker tasks that compute distances and scores. */
import { unpackByteTable, type ByteTable } from '@kolmo/core';
import { getOrCreate } from '@kolmo/core/thread-cache';
import {
  excessShares,
  pairDistance,
  parseMeasure,
  unpackSignature,
  type Aspect,
  type Scanner,
} from '@kolmo/distance';
import { inheritMeasures } from '@kolmo/distance/measure-files';
import { computeMinDistances } from './min-distances.js';

export { sortByValue } from '@kolmo/core/math';
export { scoreByDiffusion } from './diffusion.js';

await inheritMeasures();

export interface DistanceTask {
  readonly spec: string;
  readonly table: ByteTable;
  readonly statistics?: Uint8Array;
  readonly examples: readonly Uint8Array[];
  readonly positions: Uint32Array;
}

/** For each of `positions` in `table`, the distance to the nearest example. */
export async function computeDistances({
  spec,
  table,
  statistics,
  examples,
  positions,
}: DistanceTask): Promise<Float64Array> {
  const openScanner = async (): Promise<Scanner> =>
    parseMeasure(spec).open(unpackByteTable(table), statistics);
  const scanner = await getOrCreate(table.cacheKey && `${table.cacheKey} ${spec}`, openScanner);
  return computeMinDistances(scanner, examples, positions);
}

/** For each of `positionLists`, the distances from the feature at its first position to those at all its positions. */
export async function computeProbeDistances({
  spec,
  table,
  statistics,
  positionLists,
}: Pick<DistanceTask, 'spec' | 'table' | 'statistics'> & { positionLists: Uint32Array[] }): Promise<
  Float64Array[]
> {
  const features = unpackByteTable(table);
  const scanner = await parseMeasure(spec).open(features, statistics);
  return positionLists.map((positions) => scanner.distances(features[positions[0]], positions));
}

export function fitStatistics({ spec, table }: { spec: string; table: ByteTable }): Uint8Array | undefined {
  return parseMeasure(spec).fit?.(unpackByteTable(table));
}

export function computePairDistance({
  spec,
  x,
  y,
}: {
  spec: string;
  x: Uint8Array;
  y: Uint8Array;
}): Promise<number> {
  return pairDistance(parseMeasure(spec), x, y);
}

export interface SharesTask {
  readonly examples: readonly Uint8Array[];
  readonly matches: readonly (Uint8Array | null)[];
}

export async function computeAspectShares({
  examples,
  matches,
}: SharesTask): Promise<(Record<Aspect, number> | null)[]> {
  const scanner = await parseMeasure('context').open(examples);
  const positions = Uint32Array.from(examples.keys());
  const counts = examples.map((example) => unpackSignature(example));
  return matches.map((match) => {
    if (!match) return null;
    const distances = scanner.distances(match, positions);
    return excessShares(counts[distances.indexOf(Math.min(...distances))], unpackSignature(match));
  });
}
