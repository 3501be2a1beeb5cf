import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '@kolmo/distance';
import { medianTime, timed, type Row, type Section } from '../common/harness.js';
import { BenchServer, databases } from '../common/server.js';

const [SMALL, LARGE] = [1000, 50_000];
const CLASSES = 5;
const BATCH = 1000;
const REPEATS = 31;
/** The embedded database renews its statistics at this interval. */
const UPKEEP_MILLISECONDS = 11_000;

/** What the dashboard's gallery asks for. */
const PAGE = `query ($collection: String!, $filter: ImageFilter) {
  collection(name: $collection) { images(first: 200, filter: $filter) { totalCount nodes { key labels thumbnailUrl } } }
}`;
const LABEL = `mutation ($images: ImageSelection!, $add: [String!]) {
  labelImages(collection: "large", images: $images, add: $add) { id changeCount }
}`;

/** Equal bytes are analysed once, so a few pictures under many keys fill a collection quickly. */
function pictures(count: number): string[] {
  const random = seededRandom(1);
  return Array.from({ length: count }, () =>
    Buffer.concat([Buffer.from('P5\n16 16\n255\n'), Buffer.alloc(256).map(() => random() * 256)]).toString(
      'base64',
    ),
  );
}

const keyOf = (index: number, size: number): string =>
  `class ${Math.floor((index * CLASSES) / size)}/${index}.pgm`;

/** Labels each image by its folder, and with one of as many labels that are spread over all folders. */
async function fill(server: BenchServer, collection: string, size: number): Promise<void> {
  const files = pictures(20);
  await server.ask('mutation ($collection: String!) { createCollection(name: $collection) { id } }', {
    collection,
  });
  for (let first = 0; first < size; first += BATCH) {
    const images = Array.from({ length: BATCH }, (_, at) => ({
      key: keyOf(first + at, size),
      base64: files[at % files.length],
      labels: [`spread ${at % CLASSES}`],
    }));
    await server.ask(
      `mutation ($collection: String!, $images: [ImageInput!]!) {
        putImages(collection: $collection, images: $images, labelsFromFolders: true) { key } }`,
      { collection, images },
    );
  }
}

async function* labelRows(name: string, postgres?: string): AsyncIterable<Row> {
  const server = await BenchServer.create({ postgres });
  const pages = {
    "the gallery's first page": null,
    'a filter by a label that is spread out': { labels: ['spread 1'] },
    'a filter by the label of the last folder': { labels: [`class ${CLASSES - 1}`] },
  };
  const pageTimes = async (collection: string, size: number): Promise<number[]> => {
    await fill(server, collection, size);
    await sleep(UPKEEP_MILLISECONDS);
    const times = [];
    for (const filter of Object.values(pages))
      times.push(await medianTime(REPEATS, () => server.ask(PAGE, { collection, filter })));
    return times;
  };
  try {
    // The first is timed on a server that does not yet hold the second.
    const [small, large] = [await pageTimes('small', SMALL), await pageTimes('large', LARGE)];
    for (const [at, page] of Object.keys(pages).entries()) {
      yield {
        work: `${page} at 50,000 images, ${name}`,
        milliseconds: large[at],
        against: { name: 'at 1,000 images', milliseconds: small[at], floor: 1 / 3 },
      };
    }
    const selections = {
      'by key': { keys: Array.from({ length: LARGE / CLASSES }, (_, index) => keyOf(index, LARGE)) },
      'by filter': { filter: { labels: ['spread 0'] } },
    };
    for (const [how, images] of Object.entries(selections)) {
      let edit = { id: '', changeCount: 0 };
      const milliseconds = await timed(async () => {
        edit = (await server.ask<{ labelImages: typeof edit }>(LABEL, { images, add: [how] })).labelImages;
      });
      if (edit.changeCount !== LARGE / CLASSES) throw new Error(`It labelled ${edit.changeCount} images.`);
      yield { work: `label 10,000 images ${how} in one request, ${name}`, milliseconds };
      const undo = 'mutation ($id: ID!) { undoEdit(collection: "large", id: $id) { restoredCount } }';
      yield { work: `undo that, ${name}`, milliseconds: await timed(() => server.ask(undo, edit)) };
    }
  } finally {
    await server.dispose();
  }
}

export default {
  name: 'labels',
  title: 'Labels at 50,000 images',
  async *rows() {
    for (const { name, postgres } of databases()) yield* labelRows(name, postgres);
  },
} satisfies Section;
