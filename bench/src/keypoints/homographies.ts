/** The homographies of the Oxford affine scenes that `keypoints` and OpenCV's SIFT recover. */
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import {
  alignKeypoints,
  composeHomographies,
  createScaling,
  exampleKeypointFeature,
  keypointFeature,
  mapPoint,
  readKeypoints,
  type Homography,
} from '@kolmo/distance/keypoints';
import { listImages } from '@kolmo/imaging';
import sharp from 'sharp';
import { dataset } from '../common/harness.js';
import { checkFloor, markdownTable } from '../common/table.js';
import { callOpenCv } from './opencv.js';
import { decodeRaster } from './queries.js';

const MAX_ERRORS_PX = [3, 5, 10];

interface ScenePair {
  readonly example: string;
  readonly target: string;
  /** From the target to the example. Pixel centres have whole coordinates. */
  readonly truth: Homography;
}

async function listPairs(): Promise<ScenePair[]> {
  const { files } = await listImages(dataset('vgg-affine'));
  const examples = files.map(({ path }) => path).filter((path) => !path.endsWith('img1.jpg'));
  return Promise.all(
    examples.map(async (example) => {
      const text = await readFile(example.replace(/img(\d)\.jpg$/, 'H1to$1p.txt'), 'utf8');
      return {
        example,
        target: join(dirname(example), 'img1.jpg'),
        truth: text.trim().split(/\s+/).map(Number),
      };
    }),
  );
}

async function alignPair(pair: ScenePair): Promise<Homography | null> {
  const [example, target] = [await decodeRaster(sharp(pair.example)), await decodeRaster(sharp(pair.target))];
  const alignment = alignKeypoints(
    readKeypoints(exampleKeypointFeature.extract(example)),
    readKeypoints(keypointFeature.extract(target)),
  );
  if (!alignment) return null;
  const toFractions = createScaling(
    1 / example.width,
    1 / example.height,
    0.5 / example.width,
    0.5 / example.height,
  );
  return [toFractions, alignment.homography, createScaling(target.width, target.height, -0.5, -0.5)].reduce(
    composeHomographies,
  );
}

/** The mean distance in pixels by which the target's corners miss themselves, mapped there and back. */
async function computeCornerError(
  { target, truth }: ScenePair,
  estimate: Homography | null,
): Promise<number> {
  if (!estimate) return Infinity;
  const { width, height } = await sharp(target).metadata();
  const errors = [0, 1, 2, 3].map((corner) => {
    const point = { x: width * (corner & 1), y: height * (corner >> 1) };
    const { x, y } = mapPoint(estimate, mapPoint(truth, point));
    return Math.hypot(x - point.x, y - point.y);
  });
  return errors.reduce((sum, error) => sum + error) / errors.length;
}

export async function buildHomographyTable(): Promise<string> {
  const pairs = await listPairs();
  const estimates = [
    await Promise.all(pairs.map(alignPair)),
    await callOpenCv(
      'find_homographies',
      pairs.map(({ example, target }) => [example, target]),
    ),
  ];
  const errors = await Promise.all(
    estimates.map((list) => Promise.all(pairs.map((pair, index) => computeCornerError(pair, list[index])))),
  );
  const [own, sift] = errors.map((list) =>
    MAX_ERRORS_PX.map((maxError) => list.filter((error) => error <= maxError).length),
  );
  checkFloor('the number of recovered homographies', own.at(-1)!, sift.at(-1)!);
  return markdownTable(
    [`recovered of ${pairs.length}`, ...MAX_ERRORS_PX.map((maxError) => `within ${maxError} px`)],
    [
      ['`keypoints`', ...own.map(String)],
      ['OpenCV SIFT', ...sift.map(String)],
    ],
  );
}
