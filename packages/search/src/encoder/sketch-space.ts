import { createHash, randomUUID } from 'node:crypto';
import { serialize } from 'node:v8';
import { packByteTable, splitIntoBatches, splitIntoSubarrays, type ByteTable } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import { createVectorMeasure } from '@kolmo/distance';
import {
  getKeyIds,
  KEY_WORDS,
  MemoryIndex,
  sampleKeys,
  type ImageKeys,
  type Sketches,
  type VectorIndex,
} from '@kolmo/index';
import { pMapIterable } from 'p-map';
import { CopyIndex } from '../copies/copy-index.js';
import type { FeatureList, FeatureLoader } from '../features/loader.js';
import { signatureMeasure } from '../features/signature.js';
import type { Projection } from './projection.js';
import { encoderTasks } from './task-table.js';
import type { EncodedImages } from './tasks.js';
import { VIEWS, type ViewName } from './view-table.js';

export const SAMPLE_SIZE = 2048;
const BATCH_SIZE = 256;

/** A part of `auto` that can be disabled, to measure its contribution. */
export type AblatedPart = ViewName | 'metric' | 'smoothing' | 'diffusion';

export interface IndexDependencies {
  readonly workerPool: WorkerPool;
  readonly load: FeatureLoader;
  /** Creates the empty index of each projection. By default it is a `MemoryIndex`. */
  readonly createIndex?: () => VectorIndex;
  readonly ablatedParts?: readonly AblatedPart[];
  /** A vector set that is one more view. */
  readonly extraVectorSet?: string;
}

/** The coverage of a collection of up to `maxSize` images. It has steps, so that few writes change it. Beyond them it is 0. */
const COVERAGE_STEPS = [
  { maxSize: 3000, coverage: 1 },
  { maxSize: 4000, coverage: 0.5 },
  { maxSize: 6000, coverage: 0.25 },
];

/** The images that a projection is fitted to, and a digest of everything that the projection depends on. */
export interface FitSample {
  readonly ids: number[];
  readonly digest: string;
  /** See `EmbeddingOptions`. */
  readonly coverage: number;
}

/** `keys` must include the first `SAMPLE_SIZE` contents, in hash order, of the `imageCount` images. */
export async function chooseSample(
  workerPool: WorkerPool,
  keys: ImageKeys,
  background: boolean,
  imageCount = keys.length / KEY_WORDS,
): Promise<FitSample> {
  const sample = await sampleKeys(workerPool, keys, SAMPLE_SIZE, background);
  const hashWords = sample.filter((_, word) => word % KEY_WORDS !== 0);
  const size = sample.length < SAMPLE_SIZE * KEY_WORDS ? 0 : imageCount;
  const coverage = COVERAGE_STEPS.find(({ maxSize }) => size <= maxSize)?.coverage ?? 0;
  const digest = createHash('sha256').update(hashWords).update(String(coverage)).digest('hex');
  return { ids: getKeyIds(sample), digest, coverage };
}

/** What ranking needs to know of a projection. */
export interface Calibration {
  /** The largest `computeSketchDistance` of a match that is not weak. */
  readonly similarDistance: number;
  readonly coverage: number;
}

function packFeatures(features: FeatureList): ByteTable {
  return packByteTable(features.map((feature) => feature ?? new Uint8Array()));
}

async function loadExtraVectors(
  { load, extraVectorSet }: IndexDependencies,
  ids: readonly number[],
  background: boolean,
): Promise<FeatureList> {
  return extraVectorSet ? load(createVectorMeasure(extraVectorSet), ids, background) : [];
}

/** A projection and the index of the sketches made under it. The two are replaced together. */
export class SketchSpace {
  readonly index: VectorIndex;
  readonly copyIndex = new CopyIndex();
  /** Serialised, in shared memory. */
  readonly projection: ByteTable;

  constructor(
    private readonly dependencies: IndexDependencies,
    projection: Uint8Array,
    /** The digest of the sample that the projection was fitted to. */
    readonly digest: string,
    readonly sampleSize: number,
    readonly calibration: Calibration,
  ) {
    this.index = dependencies.createIndex?.() ?? new MemoryIndex(dependencies.workerPool);
    this.projection = packByteTable([projection], randomUUID());
  }

  static async fit(
    dependencies: IndexDependencies,
    { ids, digest, coverage }: FitSample,
    background: boolean,
  ): Promise<SketchSpace> {
    const { workerPool, load, ablatedParts = [] } = dependencies;
    const signatures = await load(signatureMeasure, ids, background);
    const sample = packByteTable(signatures.filter((signature) => signature !== null));
    const names = (Object.keys(VIEWS) as ViewName[]).filter((view) => !ablatedParts.includes(view));
    const nameGroups = splitIntoBatches(names, Math.ceil(names.length / workerPool.threads));
    const [counts, ...viewGroups] = await Promise.all([
      workerPool.run(encoderTasks, 'fitCounts', sample, background),
      ...[...nameGroups].map((group) =>
        workerPool.run(encoderTasks, 'fitViews', { sample, names: group }, background),
      ),
    ]);
    const sampledIds = ids.filter((_, index) => signatures[index]);
    const extraVectors = packFeatures(await loadExtraVectors(dependencies, sampledIds, background));
    const { views, vectorView, novelty, vectors, novelties } = await workerPool.run(
      encoderTasks,
      'joinSample',
      { sample, extraVectors, sampledViews: viewGroups.flat() },
      background,
    );
    const options = {
      coverage,
      learnsMetric: !ablatedParts.includes('metric'),
      smooths: !ablatedParts.includes('smoothing'),
    };
    const [embedding, similarDistance] = await Promise.all([
      workerPool.run(encoderTasks, 'fitEmbedding', { vectors, ...options }, background),
      workerPool.run(encoderTasks, 'fitSimilarDistance', { vectors, novelties, coverage }, background),
    ]);
    const projection: Projection = { views, vectorView, embedding, novelty, counts };
    return new SketchSpace(dependencies, serialize(projection), digest, ids.length, {
      similarDistance,
      coverage,
    });
  }

  /** A missing signature gives the zero sketch. `extraVectors` are those of `extraVectorSet`. */
  async encodeSignatures(
    signatures: FeatureList,
    background?: boolean,
    extraVectors: FeatureList = [],
  ): Promise<Sketches> {
    return (await this.#encode(signatures, extraVectors, background)).sketches;
  }

  #encode(signatures: FeatureList, extraVectors: FeatureList, background?: boolean): Promise<EncodedImages> {
    const task = {
      projection: this.projection,
      signatures: packFeatures(signatures),
      extraVectors: packFeatures(extraVectors),
    };
    return this.dependencies.workerPool.run(encoderTasks, 'encodeSignatures', task, background);
  }

  /** Yields the images in batches. It loads the signatures that `knownSignatures` lacks. */
  encodeImages(
    keys: ImageKeys,
    background: boolean,
    knownSignatures = new Map<number, Uint8Array>(),
  ): AsyncIterable<EncodedImages & { keys: ImageKeys }> {
    const { workerPool, load } = this.dependencies;
    const encodeBatch = async (batch: ImageKeys): Promise<EncodedImages & { keys: ImageKeys }> => {
      const ids = getKeyIds(batch);
      const missingIds = ids.filter((id) => !knownSignatures.has(id));
      const loaded = missingIds.length > 0 ? await load(signatureMeasure, missingIds, background) : [];
      let next = 0;
      const signatures = ids.map((id) => knownSignatures.get(id) ?? loaded[next++]);
      const extraVectors = await loadExtraVectors(this.dependencies, ids, background);
      return { keys: batch, ...(await this.#encode(signatures, extraVectors, background)) };
    };
    const batches = splitIntoSubarrays(keys, BATCH_SIZE * KEY_WORDS);
    return pMapIterable(batches, encodeBatch, { concurrency: workerPool.threads + 1 });
  }

  /** Adds or replaces images. */
  async putImages(
    keys: ImageKeys,
    background: boolean,
    knownSignatures?: Map<number, Uint8Array>,
  ): Promise<void> {
    this.index.reserve(keys.length / KEY_WORDS);
    this.copyIndex.reserve(keys.length / KEY_WORDS);
    for await (const batch of this.encodeImages(keys, background, knownSignatures)) {
      this.copyIndex.addCodes(getKeyIds(batch.keys), batch.copyCodes);
      await this.index.putSketches(batch.keys, batch.sketches);
    }
  }

  /** Adds and removes images until exactly those of `keys` are stored. Returns the number of changes. */
  async syncImages(keys: ImageKeys, background: boolean): Promise<number> {
    const { staleIds, missingKeys } = await this.index.openReader().diffKeys(keys);
    await this.index.removeIds(staleIds);
    await this.putImages(missingKeys, background);
    return staleIds.length + missingKeys.length / KEY_WORDS;
  }
}
