import { defineMeasure } from '../base/measure.js';
import { numeric } from '../base/options.js';
import { seededRandom } from '../base/random.js';

/** Enough of a content hash to tell the images of any collection apart. */
const HASH_BYTES = 8;

/** A picture is no nearer to itself than to any other, so the score is chance under every protocol. */
export const random = defineMeasure({
  name: 'random',
  summary: 'For evaluations: a seeded random ranking, which shows the score of chance.',
  options: { seed: numeric('Which random ranking to give', { min: 0, max: 2 ** 32 - 1, integer: true }, 0) },
  create({ seed }) {
    const draw = (state: number): number => seededRandom(state)() * 2 ** 32;
    const keyOf = (hash: Uint8Array): number => hash.reduce((key, byte) => draw(key + byte), draw(seed));
    return {
      feature: {
        input: 'hash',
        key: 'hash/1',
        extract: (hash) =>
          Uint8Array.from({ length: HASH_BYTES }, (_, at) => parseInt(hash.slice(2 * at, 2 * at + 2), 16)),
      },
      symmetric: true,
      pairMicroseconds: 0.02,
      open(features) {
        const keys = Uint32Array.from(features, keyOf);
        return {
          distances(query, rows) {
            const key = keyOf(query);
            return new Float64Array(rows.length).map((_, at) => seededRandom(key + keys[rows[at]])());
          },
        };
      },
    };
  },
});
