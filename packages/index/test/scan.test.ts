import { dot, normalise } from '@kolmo/core/math';
import { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import * as fc from 'fast-check';
import { listRows, subtractRows } from '../src/memory/row-set.js';
import { ScanPool } from '../src/memory/scan-pool.js';
import { StoreScanner } from '../src/memory/scan.js';
import { SketchStore } from '../src/memory/store.js';
import { compareKeys, selectIds } from '../src/model/keys.js';
import {
  buildScanWeights,
  COUNTS_FIELD,
  EMBEDDING_FIELD,
  getSketch,
  readField,
  SKETCH_BYTES,
  writeField,
} from '../src/model/sketch.js';

const { floor } = Math;
const seeded = { seed: 11, numRuns: 25 };
const workerPool = new WorkerPool({ threads: 2 });
afterAll(() => workerPool.close());

function createRandomSketch(random: () => number): Int8Array {
  const sketch = new Int8Array(SKETCH_BYTES);
  for (const field of [EMBEDDING_FIELD, COUNTS_FIELD])
    writeField(
      field,
      normalise(Float32Array.from({ length: field.dimensions }, () => random() - 0.5)),
      sketch,
    );
  return sketch;
}

test('the scan finds the rows that a plain sort finds, under any filter and with ties', async () => {
  const random = seededRandom(5);
  const [rows, store] = [20_003, new SketchStore()];
  const distinct = Array.from({ length: 900 }, () => createRandomSketch(random));
  const sketches = new Int8Array(rows * SKETCH_BYTES);
  for (let row = 0; row < rows; row++)
    sketches.set(distinct[floor(random() * distinct.length)], row * SKETCH_BYTES);
  store.append(
    new Uint32Array(rows * 3).map((_, index) => (index % 3 === 0 ? index / 3 + 1 : random() * 50)),
    sketches,
  );
  const scanner = new StoreScanner(store.memories);
  const check = async (count: number, fraction: number, example: number) => {
    const candidateRows = subtractRows(
      store.copyLiveRows(),
      listRows(store.copyLiveRows()).filter(() => random() > fraction),
    );
    const field = example % 2 ? EMBEDDING_FIELD : COUNTS_FIELD;
    const weights = buildScanWeights(field, readField(field, distinct[example]));
    const scores = Array.from({ length: rows }, (_, row) =>
      dot(weights.values, getSketch(sketches, row).subarray(field.offset)),
    );
    const expected = [...listRows(candidateRows)].sort(
      (a, b) => scores[b] - scores[a] || compareKeys(store.handle.keys, a, b),
    );
    const scan = { store: store.handle, weights, candidateRows, count };
    for (const { items } of [
      scanner.findBestRows(scan),
      await new ScanPool(workerPool, store.memories).scanInParallel(scan, 2 + (example % 3)),
    ])
      expect(items.join()).toBe(expected.slice(0, count).join());
  };
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(1, 20, 300, 4000),
      fc.constantFrom(0, 0.001, 0.1, 0.7, 1),
      fc.nat(899),
      check,
    ),
    seeded,
  );
});

describe('the first pass over signs', () => {
  const [ROWS, QUERIES, PAGE] = [10_000, 20, 20];
  const random = seededRandom(1);
  const noise = Float32Array.from({ length: 1 << 16 }, () => random() + random() + random() - 1.5);
  const spectra = {
    flat: () => 1,
    steep: (axis: number) => 0.6 ** axis,
    'one tight cluster': () => 0.2,
  };

  test.each(Object.entries(spectra))(
    'finds the exact top in any order of rows: %s',
    async (name, getAxisScale) => {
      const sizes = Float32Array.from({ length: EMBEDDING_FIELD.dimensions }, (_, axis) =>
        getAxisScale(axis),
      );
      const vector = (number: number) => {
        const values = sizes.slice();
        for (let axis = 0; axis < values.length; axis++)
          values[axis] *=
            noise[(number * (2 * axis + 1) + (number >> 8) * axis * axis + 700 * axis) & 0xffff];
        if (name === 'one tight cluster') values[5] += 3;
        return normalise(values);
      };
      const sketches = new Int8Array(ROWS * SKETCH_BYTES);
      for (let row = 0; row < ROWS; row++) writeField(EMBEDDING_FIELD, vector(row), getSketch(sketches, row));
      const keys = new Uint32Array(ROWS * 3).map((_, index) => (index % 3 === 0 ? index / 3 + 1 : 0));
      const [forward, swapped] = [new SketchStore(0), new SketchStore(ROWS - 10)];
      forward.append(keys, sketches);
      for (const [from, to] of [
        [50, ROWS],
        [0, 50],
      ]) {
        swapped.append(
          keys.subarray(3 * from, 3 * to),
          sketches.subarray(SKETCH_BYTES * from, SKETCH_BYTES * to),
        );
      }
      const buildScan = (store: SketchStore, query: number, usePrefilter: boolean) => {
        const weights = buildScanWeights(EMBEDDING_FIELD, vector(ROWS + query));
        return {
          store: store.handle,
          weights,
          candidateRows: store.copyLiveRows(),
          count: PAGE,
          usePrefilter,
        };
      };
      const findTopIds = (store: SketchStore, query: number, usePrefilter: boolean) => [
        ...selectIds(
          store.handle.keys,
          new StoreScanner(store.memories).findBestRows(buildScan(store, query, usePrefilter)).items,
        ),
      ];
      let found = 0;
      for (let query = 0; query < QUERIES; query++) {
        const [exact, approximate] = [findTopIds(forward, query, false), findTopIds(forward, query, true)];
        expect(findTopIds(swapped, query, true)).toEqual(approximate);
        const parallel = await new ScanPool(workerPool, forward.memories).scanInParallel(
          buildScan(forward, query, true),
          3,
        );
        expect([...selectIds(forward.handle.keys, parallel.items)]).toEqual(approximate);
        found += approximate.filter((id) => exact.includes(id)).length;
        forward.remove(approximate[0]);
        swapped.remove(approximate[0]);
        expect(findTopIds(forward, query, true)).not.toContain(approximate[0]);
      }
      expect(forward.memories.signs).toBeDefined();
      expect(found / (QUERIES * PAGE)).toBeGreaterThanOrEqual(0.99);
    },
  );
});

test('a store that outgrows its reserved memory moves its rows, and an earlier handle still scans', () => {
  const random = seededRandom(2);
  const store = new SketchStore();
  const sketches = [createRandomSketch(random), createRandomSketch(random)];
  const findBestRow = (memories, handle, candidateRows, sketch) => {
    const weights = buildScanWeights(EMBEDDING_FIELD, readField(EMBEDDING_FIELD, sketch));
    return new StoreScanner(memories).findBestRows({ store: handle, weights, candidateRows, count: 1 })
      .items[0];
  };
  store.append(Uint32Array.of(1, 1, 1), sketches[0]);
  const earlier = [store.memories, store.handle, store.copyLiveRows()] as const;
  store.reserve(500_000);
  store.append(Uint32Array.of(2, 2, 2), sketches[1]);
  expect(store.memories.sketches).not.toBe(earlier[0].sketches);
  expect(store.handle.cacheKey).not.toBe(earlier[1].cacheKey);
  expect(
    sketches.map((sketch) => findBestRow(store.memories, store.handle, store.copyLiveRows(), sketch)),
  ).toEqual([0, 1]);
  expect(findBestRow(...earlier, sketches[1])).toBe(0);
});
