import { createHash } from 'node:crypto';
import { parseMeasure, seededRandom } from '@kolmo/distance';
import { EvaluationRanker } from '@kolmo/search';
import { evaluate } from '../src/index.js';

export const sha = (text) => createHash('sha256').update(String(text)).digest('hex');

/** Points around one centre a class, sorted by class as files usually are. */
export function clusters({ classes = 4, size = 10, spread = 1, seed = 1 } = {}) {
  const random = seededRandom(seed);
  return Array.from({ length: classes * size }, (_, i) => {
    const centre = Math.floor(i / size);
    const vector = [centre + spread * 2 * random(), spread * 2 * random(), (centre % 2) + spread * random()];
    return { id: i + 1, name: `${i}.png`, hash: sha(vector), labels: [`class ${centre}`], vector };
  });
}

/** Images on a line, each given as its position, its labels and anything else. */
export function line(...points) {
  return points.map(([x, labels, rest], i) => ({
    id: i + 1,
    name: `${i}.png`,
    hash: sha(x),
    labels: [...labels],
    vector: [x],
    ...rest,
  }));
}

export function loaderOf(images) {
  const byId = new Map<number, any>(images.map((image) => [image.id, image]));
  return async ({ feature }, ids) =>
    ids.map((id) => {
      const { hash, vector } = byId.get(id);
      if (feature.input === 'hash') return feature.extract(hash);
      return feature.input === 'vector' && vector ? feature.extract(Float32Array.from(vector)) : null;
    });
}

export function run(
  workerPool,
  images,
  { measures = ['vector'], load = loaderOf(images), ...options }: any = {},
) {
  return evaluate({
    ranker: new EvaluationRanker(workerPool, load),
    images,
    measures: measures.map(parseMeasure),
    ...options,
  });
}

/** A report without its times, ids and names. */
export function figures({ summary, scores, images }) {
  return {
    summary: { ...summary, measures: summary.measures.map((measure) => ({ ...measure, seconds: 0 })) },
    scores,
    images: images.map(({ hash, classes }) => [hash, classes]),
  };
}

export const bytes = (text) => new Uint8Array(Buffer.from(text));
