import { WorkerPool } from '@kolmo/core/workers';
import { exampleKeypointFeature, keypointFeature } from '@kolmo/distance/keypoints';
import * as fc from 'fast-check';
import sharp from 'sharp';
import { decodeRaster, drawShapes } from '../../distance/test/support/shapes.js';
import { KeypointIndex } from '../src/keypoints/index.js';

const workerPool = new WorkerPool({ threads: 1 });
afterAll(() => workerPool.close());

const IDS = Array.from({ length: 40 }, (_, index) => index + 1);
let files: Buffer[];
let features: Uint8Array[];
beforeAll(async () => {
  files = await Promise.all(IDS.map((id) => drawShapes(id)));
  features = (await Promise.all(files.map(decodeRaster))).map((raster) => keypointFeature.extract(raster));
});

async function addImages(index: KeypointIndex, ids: number[]) {
  return index.addSegments([
    await index.buildSegment(
      ids,
      ids.map((id) => features[id - 1]),
    ),
  ]);
}

test('the first candidate for a mirrored, turned crop is its source', async () => {
  const index = await addImages(new KeypointIndex(workerPool), IDS);
  for (const id of [1, 17, 40]) {
    const crop = await sharp(files[id - 1])
      .extract({ left: 90, top: 60, width: 120, height: 90 })
      .flop()
      .toBuffer();
    const raster = await decodeRaster(
      await sharp(crop)
        .rotate(7 * id)
        .toBuffer(),
    );
    const [first, second] = await index.findCandidates(exampleKeypointFeature.extract(raster));
    expect(first.id).toBe(id);
    expect(first.score).toBeGreaterThan(3 * (second?.score ?? 0));
  }
  expect(index.byteLength / IDS.length).toBeLessThan(1600);
});

test('after any sequence of writes, the candidates are those of a new index of the same images', async () => {
  const writes = fc.array(fc.subarray(IDS, { minLength: 1, maxLength: 25 }), { minLength: 2, maxLength: 6 });
  const property = fc.asyncProperty(writes, async (batches) => {
    let index = new KeypointIndex(workerPool);
    let storedIds = new Set<number>();
    for (const batch of batches) {
      const toggledIds = new Set(batch);
      index = await addImages(index.removeIds(toggledIds), [...toggledIds.difference(storedIds)]);
      storedIds = storedIds.symmetricDifference(toggledIds);
    }
    const expected = await addImages(new KeypointIndex(workerPool), [...storedIds]);
    const getScores = async (source: KeypointIndex) =>
      Object.fromEntries(
        (await source.findCandidates(features[batches[0][0] - 1])).map(({ id, score }) => [id, score]),
      );
    expect(await getScores(index)).toEqual(await getScores(expected));
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
});
