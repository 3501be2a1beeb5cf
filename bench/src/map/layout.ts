/** Kolmo's layout beside umap-js with its default parameters, on the same sketches. */
import { computeMapPoints, type MapPoints } from '@kolmo/analysis/map';
import { getRows } from '@kolmo/core/math';
import { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import { selectVectors } from '@kolmo/index';
import { SearchIndex } from '@kolmo/search';
import { UMAP } from 'umap-js';
import { range } from '../common/harness.js';
import { publicSet, type LabelledImage } from '../common/sets.js';
import { checkFloor, markdownTable } from '../common/table.js';

const SETS = ['corel-1000', 'vistex-54', 'uc-merced', 'caltech-sample'];
/** Together they have over 10,000 images. */
const LARGE_SETS = [...SETS, 'corel-5k'];
const LARGE_COUNT = 10_000;
const NEIGHBOUR_COUNT = 10;
/** Either layout's accuracy varies by about `tolerance` with its seed. */
const FLOORS = { tolerance: 0.01, speed: 3 };
/** One in this many images is held out of the fit, and then placed. */
const HELD_OUT_PERIOD = 10;

type Points = readonly ArrayLike<number>[];

/** The share of `queryRows` whose label is the most frequent among their nearest points. A tie goes to the nearer. */
function computeAccuracy(
  points: Points,
  labels: readonly string[],
  queryRows = range(points.length),
): number {
  const isCorrect = (row: number): boolean => {
    const squares = Float64Array.from(
      points,
      (other) => (other[0] - points[row][0]) ** 2 + (other[1] - points[row][1]) ** 2,
    );
    const votes = new Map<string, number>();
    squares[row] = Infinity;
    for (let rank = 0; rank < NEIGHBOUR_COUNT; rank++) {
      let nearest = 0;
      for (let other = 1; other < squares.length; other++)
        if (squares[other] < squares[nearest]) nearest = other;
      votes.set(labels[nearest], (votes.get(labels[nearest]) ?? 0) + 1);
      squares[nearest] = Infinity;
    }
    return [...votes].sort((a, b) => b[1] - a[1])[0][0] === labels[row];
  };
  return queryRows.filter(isCorrect).length / queryRows.length;
}

/** The CPU time covers all threads of the process. */
async function measureCpu<Result>(work: () => Result | Promise<Result>): Promise<[Result, number]> {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return [result, (user + system) / 1e6];
}

/** In the order of the ids, which run from 1 on. */
function toPoints(batches: readonly MapPoints[]): Points {
  const rows: Float32Array[] = [];
  for (const { ids, points } of batches)
    ids.forEach((id, index) => (rows[id - 1] = points.subarray(2 * index, 2 * index + 2)));
  return rows;
}

async function measureSet(
  workerPool: WorkerPool,
  name: string,
  images: readonly LabelledImage[],
): Promise<string[]> {
  const index = await SearchIndex.open({
    workerPool,
    entries: images.map(({ hash }, row) => ({ id: row + 1, hash })),
    load: (_, ids) => Promise.resolve(ids.map((id) => images[id - 1].signature)),
  });
  const labels = images.map((image) => image.labels[0]);
  const [rows, heldOutRows] = [false, true].map((isHeldOut) =>
    range(images.length).filter((row) => (row % HELD_OUT_PERIOD === 0) === isHeldOut),
  );
  const [fixed] = await Array.fromAsync(computeMapPoints(index, { ids: rows.map((row) => row + 1) }));
  const placed = await Array.fromAsync(
    computeMapPoints(index, { ids: heldOutRows.map((row) => row + 1), fixed }),
  );
  const [batches, seconds] = await measureCpu(() => Array.fromAsync(computeMapPoints(index)));

  const { ids, vectors } = await index.getSnapshot().reader.readVectors();
  const data = getRows(selectVectors(vectors, range(ids.length))).map((vector) => Array.from(vector));
  const [embedding, umapSeconds] = await measureCpu(() => new UMAP({ random: seededRandom(1) }).fit(data));

  const accuracy = computeAccuracy(toPoints(batches), labels);
  const umapAccuracy = computeAccuracy(
    embedding,
    Array.from(ids, (id) => labels[id - 1]),
  );
  const placedAccuracy = computeAccuracy(toPoints([fixed, ...placed]), labels, heldOutRows);
  checkFloor(`the accuracy on ${name}`, accuracy, umapAccuracy - FLOORS.tolerance);
  if (images.length >= LARGE_COUNT)
    checkFloor('the speed over that of umap-js', umapSeconds / seconds, FLOORS.speed);
  return [
    name,
    images.length.toLocaleString('en'),
    ...[accuracy, umapAccuracy, placedAccuracy].map((share) => share.toFixed(3)),
    ...[seconds, umapSeconds].map((value) => `${value.toPrecision(2)} s`),
    `${(umapSeconds / seconds).toFixed(0)}×`,
  ];
}

export async function buildLayoutTable(): Promise<string> {
  const workerPool = new WorkerPool({ threads: 1 });
  const rows: string[][] = [];
  for (const name of SETS) rows.push(await measureSet(workerPool, name, (await publicSet(name)).images));
  const joined: LabelledImage[] = [];
  for (const name of LARGE_SETS)
    for (const image of (await publicSet(name)).images)
      joined.push({ ...image, labels: [`${name}/${image.name.slice(0, image.name.lastIndexOf('/'))}`] });
  rows.push(await measureSet(workerPool, 'these and corel-5k', joined.slice(0, LARGE_COUNT)));
  await workerPool.close();
  return markdownTable(
    ['set', 'images', 'accuracy', 'umap-js', 'new images', 'CPU time', 'umap-js', 'speed'],
    rows,
  );
}
