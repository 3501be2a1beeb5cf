/** The limits that only a collection of some size can reach. */
import { LIMITS } from '@kolmo/server/limits';
import { range } from '../common/harness.js';
import type { BenchServer } from '../common/server.js';
import { picture } from './fixture.js';
import { counted, type Probe } from './probe.js';

const LARGE = 'collection: "large"';
const KEPT_RESULTS = 50_000_000;
const LEARNED_LABELS = 2000;
const IMAGES = Math.ceil(Math.sqrt(KEPT_RESULTS));

/** Equal bytes are analysed once, so one tiny picture under many keys fills it quickly. */
export async function fillLarge(server: BenchServer): Promise<void> {
  await server.ask('mutation { createCollection(name: "large") { id } }');
  const base64 = Buffer.from(`P5 4 4 255\n${picture(0).slice(-16)}`).toString('base64');
  for (let first = 0; first < IMAGES; first += LIMITS.imagesPerRequest) {
    const images = range(IMAGES)
      .slice(first, first + LIMITS.imagesPerRequest)
      .map((at) => ({ key: String(at), base64, labels: [`kind ${at % (LEARNED_LABELS + 1)}`] }));
    await server.ask(`mutation ($images: [ImageInput!]!) { putImages(${LARGE}, images: $images) { key } }`, {
      images,
    });
  }
}

const names = (count: number): string[] => range(count).map(String);

function label(server: BenchServer, keys: string[], add: string[]): Promise<unknown> {
  return server.ask(
    `mutation ($keys: [String!], $add: [String!]) { labelImages(${LARGE}, images: { keys: $keys }, add: $add) { id } }`,
    { keys, add },
  );
}

export const LARGE_PROBES: Probe[] = [
  counted('large: changes in a step', 5_000_000, (most, server) =>
    label(server, names(most / LIMITS.labelsPerImage + 1), names(LIMITS.labelsPerImage)),
  ),
  counted('large: labels on an image, over two steps', LIMITS.labelsPerImage, (most, server) =>
    label(server, ['0'], names(most)),
  ),
  counted('large: metadata in a step', 256 * 2 ** 20, (most, server) =>
    server.ask(
      `mutation ($keys: [String!], $metadata: JSON) { setMetadata(${LARGE}, images: { keys: $keys }, metadata: $metadata) { id } }`,
      { keys: names(most / LIMITS.metadataBytes + 1), metadata: 'm'.repeat(LIMITS.metadataBytes - 2) },
    ),
  ),
  counted('large: labels that are learned', LEARNED_LABELS, (_, server) =>
    server.ask(`{ labelSuggestions(${LARGE}) { totalCount } }`),
  ),
  counted('large: results that a run keeps', KEPT_RESULTS, (most, server) =>
    server.ask(
      `mutation { startEvaluation(${LARGE}, measures: ["auto"], options: { depth: ${Math.floor(most / IMAGES) + 1} }) { id } }`,
    ),
  ),
];
