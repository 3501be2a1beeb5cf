/** The engine as a library, beside the plain ways to the same answers. */
import assert from 'node:assert/strict';
import { WorkerPool } from '@kolmo/core/workers';
import { parseMeasure, seededRandom, STREAMS, unpackSignature } from '@kolmo/distance';
import { SearchIndex, signatureMeasure } from '@kolmo/search';
import {
  SKETCH_BYTES,
  EMBEDDING_FIELD,
  type ScanWeights,
  getSketch,
  SketchStore,
  StoreScanner,
  buildScanWeights,
  writeField,
} from '@kolmo/index/internals';
import { medianTime, timed, type Row, type Section } from '../common/harness.js';
import { pakoScan } from '../common/peers.js';
import { publicSet } from '../common/sets.js';

const MILLION = 1_000_000;
const PAGE = 20;

function plainScan(sketches: Int8Array, { values }: ScanWeights): number[] {
  const best: number[] = new Array<number>(PAGE).fill(-Infinity);
  for (let at = 0; at < sketches.length; at += SKETCH_BYTES) {
    let score = 0;
    for (let k = 0; k < values.length; k++) score += sketches[at + k] * values[k];
    if (score <= best[PAGE - 1]) continue;
    best[PAGE - 1] = score;
    best.sort((a, b) => b - a);
  }
  return best;
}

async function millionScan(): Promise<Row> {
  const random = seededRandom(1);
  const vector = new Float32Array(EMBEDDING_FIELD.dimensions);
  const unit = (): Float32Array => {
    let squares = 0;
    for (let at = 0; at < vector.length; at++) squares += (vector[at] = random() - 0.5) ** 2;
    for (let at = 0; at < vector.length; at++) vector[at] /= Math.sqrt(squares);
    return vector;
  };
  const sketches = new Int8Array(MILLION * SKETCH_BYTES);
  for (let row = 0; row < MILLION; row++) writeField(EMBEDDING_FIELD, unit(), getSketch(sketches, row));
  const store = new SketchStore();
  store.append(
    new Uint32Array(MILLION * 3).map((_, at) => Math.floor(at / 3) + 1),
    sketches,
  );
  const [scanner, live] = [new StoreScanner(store.memories), store.copyLiveRows()];
  const scan = (weights: ScanWeights): number[] =>
    Array.from(
      scanner.findBestRows({ store: store.handle, weights, candidateRows: live, count: PAGE }).values,
      (value) => -value,
    );
  const probe = buildScanWeights(EMBEDDING_FIELD, unit());
  assert.deepEqual(scan(probe), plainScan(sketches, probe));
  return {
    work: 'top 20 of a million sketches, one thread',
    milliseconds: await medianTime(50, () => scan(buildScanWeights(EMBEDDING_FIELD, unit()))),
    against: {
      name: 'plain JavaScript',
      milliseconds: await medianTime(5, () => plainScan(sketches, buildScanWeights(EMBEDDING_FIELD, unit()))),
      floor: 10,
    },
  };
}

/** Every pair once, from counts and a table of n log n, then each query's ranking. */
function plainContextRankings(signatures: readonly Uint8Array[]): number[][] {
  const counts = signatures.map((signature) =>
    Uint16Array.from(unpackSignature(signature), (root) => root * root),
  );
  const nLogN = Float64Array.from({ length: 1 << 16 }, (_, n) => (n > 0 ? n * Math.log2(n) : 0));
  const table = counts.map(() => new Float64Array(counts.length));
  counts.forEach((x, i) => {
    for (let j = 0; j < i; j++) {
      const y = counts[j];
      let [bound, overlap] = [0, 0];
      for (const { offset, cells } of STREAMS) {
        let [a, b] = [0, 0];
        for (let cell = offset; cell < offset + cells; cell++) {
          a += x[cell];
          b += y[cell];
          overlap += nLogN[x[cell] + y[cell]] - nLogN[x[cell]] - nLogN[y[cell]];
        }
        bound += nLogN[a + b] - nLogN[a] - nLogN[b];
      }
      table[i][j] = table[j][i] = 1 - overlap / bound;
    }
  });
  return table.map((row, query) =>
    [...row.keys()].filter((other) => other !== query).sort((a, b) => row[a] - row[b]),
  );
}

async function* engineRows(workerPool: WorkerPool): AsyncIterable<Row> {
  for (const name of ['corel-1000', 'corel-5k/images']) {
    const { images, load } = await publicSet(name);
    const count = images.length.toLocaleString('en');
    const open = (): Promise<SearchIndex> => SearchIndex.open({ workerPool, load, entries: images });
    yield {
      work: `fit the projection and sketch ${count} signatures`,
      milliseconds: await medianTime(3, open),
    };
    const index = await open();
    const query = (spec: string): Promise<number> => {
      const measure = parseMeasure(spec);
      return medianTime(300, (call) => index.search({ like: [images[call]], measure, first: PAGE }));
    };
    const small = name === 'corel-1000';
    yield {
      work: `an auto query among ${count} images, with exact distances`,
      milliseconds: await query(signatureMeasure.spec),
      against: small
        ? { name: 'a naive gzip scan with pako, at 64 × 64', milliseconds: await pakoScan(), floor: 200 }
        : undefined,
    };
    yield {
      work: `an exact context query among ${count} images`,
      milliseconds: await query('context'),
    };
    if (!small) continue;

    let [ours, plain]: number[][][] = [[], []];
    const milliseconds = await medianTime(3, async () => {
      ours = [];
      const queries = images.map((example) => ({ example }));
      for await (const { ids } of index.rankAll({ measure: parseMeasure('context'), queries, exact: true }))
        ours.push([ids[0] - 1]);
    });
    const twin = await timed(() => (plain = plainContextRankings(images.map(({ signature }) => signature))));
    assert.deepEqual(
      ours,
      plain.map((ranking) => ranking.slice(0, 1)),
    );
    yield {
      work: `exact context evaluation of ${count} images`,
      milliseconds,
      against: { name: 'a naive implementation', milliseconds: twin, floor: 4 },
    };
  }
}

export default {
  name: 'search',
  title: 'The engine',
  async *rows() {
    const workerPool = new WorkerPool();
    try {
      yield* engineRows(workerPool);
    } finally {
      await workerPool.close();
    }
    yield await millionScan();
  },
} satisfies Section;
