/**
 * One query's scan, in two passes. The distance between two summaries is a lower bound of that between their vectors,
 * so the first pass rejects most rows from 80 bytes each. The second reads the vector records of the rest.
 *
 * Partitions are visited from the nearest centroid on. An approximate scan takes its limits from the candidates that it
 * has found so far, so it needs no calibration: on data without clusters, or for a query unlike the data, it reads more.
 */
import { TimeSlicer } from '@kolmo/core';
import { argSort } from '@kolmo/core/math';
import type { RowSet } from '../memory/row-set.js';
import { CandidateCollector } from './candidates.js';
import { encodeQuery, type Codebook, type EncodedQuery } from './codebook.js';
import {
  getRecordBytes,
  HIT_LENGTH,
  SUMMARY_BYTES,
  SUMMARY_LENGTH,
  withKernel,
  type RecordKernel,
} from './records.js';
import type { Partition, RecordStore } from './store.js';

/** How many records are copied into the kernel at once. Both batches fit the first-level cache. */
const BATCH_SIZE = { summaries: 256, vectors: 16, sequentialVectors: 32 };

/**
 * An approximate scan ends when two conditions hold. It has visited `factor × n + extra` partitions, where the nth held
 * the last candidate. And the next centroid is `centroidMargin` times as far as the farthest candidate's summary.
 */
const STOPPING_RULE = { factor: 2, extra: 8, centroidMargin: 1.4 };

/** An approximate scan rejects a summary that is this many times as far as the farthest candidate's summary. */
const SUMMARY_MARGIN = 1.15;

/**
 * Reading a vector record at a random address costs several times as much as in sequence. So a scan reads
 * all of them in order if, in the second `sampleFraction` of the partitions, this share of the rows needed one.
 */
const SEQUENTIAL_SCAN = { sampleFraction: 1 / 16, minShare: 0.3 };

/** The stopping rule needs this many candidates to be reliable. */
const MIN_APPROXIMATE_LIMIT = 20;

/** Rounding errors are nearly independent, so an approximate scan allows for this many standard deviations of their sum. */
const ERROR_DEVIATIONS = 4;

export interface ScanRequest {
  readonly vector: Float32Array;
  readonly limit: number;
  readonly approximate: boolean;
  readonly candidateRows: RowSet;
  /** A partition, or a part of it that has all its `candidateRows`. */
  readonly readPartition: (index: number) => Partition;
}

/** The kernel's addresses and views during one time slice. */
interface Buffers {
  readonly exports: RecordKernel['exports'];
  readonly words: Uint32Array;
  readonly doubles: Float64Array;
  readonly addresses: Record<
    'summaryQuery' | 'vectorQuery' | 'mask' | 'summaries' | 'summaryHits' | 'vectors' | 'vectorHits',
    number
  >;
}

export class RecordScan {
  readonly #store: RecordStore;
  readonly #codebook: Codebook;
  readonly #request: ScanRequest;
  readonly #query: EncodedQuery;
  readonly #collector: CandidateCollector;
  readonly #errorScale: number;
  /** How many vector records have been read. */
  #readCount = 0;

  constructor(store: RecordStore, codebook: Codebook, request: ScanRequest) {
    const { vector, limit, approximate } = request;
    this.#store = store;
    this.#codebook = codebook;
    this.#request = request;
    this.#query = encodeQuery(codebook, vector);
    this.#collector = new CandidateCollector(Math.max(limit, approximate ? MIN_APPROXIMATE_LIMIT : 1));
    this.#errorScale = approximate ? Math.min(1, ERROR_DEVIATIONS / Math.sqrt(codebook.dimensions)) : 1;
  }

  /** The candidates among a few `rows`, without the first pass. */
  async scanRows(rows: Uint32Array): Promise<number[]> {
    let start = 0;
    await this.#runSteps((buffers) => {
      this.#scanVectors(buffers, Array.from(rows.subarray(start, (start += BATCH_SIZE.vectors))));
      return start < rows.length;
    });
    return this.#collector.listRows();
  }

  /** The candidates among `candidateRows`. */
  async scanPartitions(): Promise<number[]> {
    const { approximate, readPartition } = this.#request;
    const { factor, extra, centroidMargin } = STOPPING_RULE;
    const distances = this.#computeCentroidDistances();
    const order = argSort(distances);
    let [rank, start, minProbeCount] = [0, 0, 0];
    const sampleCount = Math.ceil(SEQUENTIAL_SCAN.sampleFraction * order.length);
    let [sampledRowCount, isSequentialFaster] = [0, false];
    await this.#runSteps((buffers) => {
      const partition = readPartition(order[rank]);
      const end = Math.min(partition.size, start + BATCH_SIZE.summaries);
      if (end > start && this.#scanSummaries(buffers, partition.getRecords(start, end)))
        minProbeCount = factor * (rank + 1) + extra;
      start = end < partition.size ? end : 0;
      if (start > 0) return true;
      if (++rank === order.length) return false;
      // The nearest partitions are not typical, and the radius is still shrinking there.
      if (rank === sampleCount) this.#readCount = 0;
      else if (rank > sampleCount) sampledRowCount += this.#store.partitions[order[rank - 1]].size;
      if (rank === 2 * sampleCount)
        isSequentialFaster = this.#readCount > SEQUENTIAL_SCAN.minShare * sampledRowCount;
      if (isSequentialFaster) return false;
      const isNear = distances[order[rank]] <= centroidMargin * this.#collector.maxSummaryDistance;
      return !approximate || rank < minProbeCount || isNear;
    });
    if (isSequentialFaster) await this.#scanSequentially();
    return this.#collector.listRows();
  }

  async #scanSequentially(): Promise<void> {
    const recordBytes = getRecordBytes(this.#codebook.mean.length);
    let row = 0;
    this.#collector.clear();
    await this.#runSteps((buffers) => {
      const records = this.#store.getRecordRun(row, BATCH_SIZE.sequentialVectors);
      const count = records.byteLength / recordBytes;
      buffers.words.set(records, buffers.addresses.vectors / 4);
      this.#collectHits(buffers, count, () => 0);
      return (row += count) < this.#store.rowCount;
    });
  }

  #computeCentroidDistances(): Float64Array {
    const count = this.#store.partitions.length;
    return withKernel((kernel) => {
      const [centroids, query] = [kernel.put(this.#codebook.centroids), kernel.put(this.#query.summary)];
      const address = kernel.allocate(8 * HIT_LENGTH * count);
      kernel.exports.scan(centroids, SUMMARY_LENGTH, count, 0, query, Infinity, 0, address);
      const hits = kernel.view(Float64Array, address, HIT_LENGTH * count);
      const distances = new Float64Array(count);
      for (let index = 0; index < count; index++) distances[index] = hits[HIT_LENGTH * index + 1];
      return distances;
    });
  }

  /** Calls `step` until it returns false. Other scans use the kernel between time slices. */
  async #runSteps(step: (buffers: Buffers) => boolean): Promise<void> {
    const timeSlicer = new TimeSlicer();
    const runSlice = (kernel: RecordKernel): boolean => {
      const buffers = this.#allocateBuffers(kernel);
      while (step(buffers)) if (timeSlicer.isExpired) return true;
      return false;
    };
    while (withKernel(runSlice)) await timeSlicer.yieldToEventLoop();
  }

  #allocateBuffers(kernel: RecordKernel): Buffers {
    const addresses = {
      summaryQuery: kernel.put(this.#query.summary),
      vectorQuery: kernel.put(this.#query.vector),
      mask: kernel.put(this.#request.candidateRows),
      summaries: kernel.allocate(BATCH_SIZE.summaries * SUMMARY_BYTES),
      summaryHits: kernel.allocate(BATCH_SIZE.summaries * 8 * HIT_LENGTH),
      vectors: kernel.allocate(BATCH_SIZE.sequentialVectors * getRecordBytes(this.#codebook.mean.length)),
      vectorHits: kernel.allocate(BATCH_SIZE.sequentialVectors * 8 * HIT_LENGTH),
    };
    const { buffer } = kernel.view(Uint8Array, 0, 0);
    return {
      exports: kernel.exports,
      words: new Uint32Array(buffer),
      doubles: new Float64Array(buffer),
      addresses,
    };
  }

  /** The first pass rejects a row whose summary is farther than this. */
  #getSummaryRadius(): number {
    const { radius, maxSummaryDistance } = this.#collector;
    return this.#request.approximate ? Math.min(radius, SUMMARY_MARGIN * maxSummaryDistance) : radius;
  }

  /** Returns whether any of `records` became a candidate. */
  #scanSummaries(buffers: Buffers, records: Uint32Array): boolean {
    const { exports, words, doubles, addresses } = buffers;
    const { summaries, mask, summaryQuery, summaryHits } = addresses;
    words.set(records, summaries / 4);
    const count = records.byteLength / SUMMARY_BYTES;
    const hitCount = exports.scan(
      summaries,
      SUMMARY_LENGTH,
      count,
      mask,
      summaryQuery,
      this.#getSummaryRadius(),
      1,
      summaryHits,
    );
    let hasCandidates = false;
    for (let hit = summaryHits / 8, end = hit + HIT_LENGTH * hitCount; hit < end;) {
      const [rows, summaryDistances]: number[][] = [[], []];
      // The radius shrinks with each batch.
      const radius = this.#getSummaryRadius();
      for (; hit < end && rows.length < BATCH_SIZE.vectors; hit += HIT_LENGTH) {
        if (doubles[hit + 1] - doubles[hit + 2] > radius) continue;
        rows.push(doubles[hit] | 0);
        summaryDistances.push(doubles[hit + 1]);
      }
      if (this.#scanVectors(buffers, rows, summaryDistances)) hasCandidates = true;
    }
    return hasCandidates;
  }

  #scanVectors(buffers: Buffers, rows: number[], summaryDistances: number[] = []): boolean {
    this.#readCount += rows.length;
    this.#store.copyRecords(rows, buffers.words, buffers.addresses.vectors / 4);
    return this.#collectHits(buffers, rows.length, (row) => summaryDistances[rows.indexOf(row)] ?? 0);
  }

  /** Measures the first `count` vector records in the kernel. Returns whether any became a candidate. */
  #collectHits(
    { exports, doubles, addresses }: Buffers,
    count: number,
    getSummaryDistance: (row: number) => number,
  ): boolean {
    const { vectors, mask, vectorQuery, vectorHits } = addresses;
    const { length } = this.#codebook.mean;
    const collector = this.#collector;
    const hitCount = exports.scan(
      vectors,
      length,
      count,
      mask,
      vectorQuery,
      collector.radius,
      this.#errorScale,
      vectorHits,
    );
    for (let hit = vectorHits / 8, end = hit + HIT_LENGTH * hitCount; hit < end; hit += HIT_LENGTH) {
      const row = doubles[hit] | 0;
      collector.addRow(row, doubles[hit + 1], doubles[hit + 2], getSummaryDistance(row));
    }
    return hitCount > 0;
  }
}
