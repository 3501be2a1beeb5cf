import { listImages } from '@kolmo/imaging';
import { dataset, medianTime, timed, type Row, type Section } from '../common/harness.js';
import { BenchServer } from '../common/server.js';

/** Each set, and its folder of class folders. */
const SETS: Record<string, string> = { 'corel-1000': 'corel-1000', 'corel-5k': 'corel-5k/images' };
const LABELLED_ONE_IN = 10;

const folderOf = (set: string): string => dataset(SETS[set]);

const search = (fields = ''): string => `
  query ($collection: String!, $to: Example!, $like: [Example!], $unlike: [Example!], $region: Region, $measure: String) {
    similar(collection: $collection, to: $to, like: $like, unlike: $unlike, region: $region, measure: $measure) {
      nodes { distance image { key thumbnailUrl } ${fields} }
    }
  }`;

const DISTANCES = `query ($collection: String!, $from: String!, $to: String!) {
  distances(collection: $collection, from: $from, to: $to) { distance }
}`;
const UNLABEL = `mutation ($collection: String!, $keys: [String!], $remove: [String!]) {
  labelImages(collection: $collection, images: { keys: $keys }, remove: $remove) { id }
}`;
const LABEL = `mutation ($collection: String!, $keys: [String!], $add: [String!]) {
  labelImages(collection: $collection, images: { keys: $keys }, add: $add) { id }
}`;
const SUGGEST = `query ($collection: String!) {
  labelSuggestions(collection: $collection) { nodes { label confidence image { key } } }
  labelDoubts(collection: $collection) { nodes { likelier image { key } } }
}`;

async function* rowsOf(server: BenchServer, collection: string): AsyncIterable<Row> {
  const keys = (await listImages(folderOf(collection))).files.map(({ key }) => key);
  await server.importFolder(collection, folderOf(collection));
  const ask = <Data>(query: string, variables = {}): Promise<Data> =>
    server.ask(query, { collection, ...variables });
  const row = (work: string, milliseconds: number): Row => ({ work: `${work}, ${collection}`, milliseconds });
  const examples = (start: number): object[] => keys.slice(start, start + 10).map((key) => ({ key }));
  const searching = (more: (call: number) => object, fields?: string): Promise<number> =>
    medianTime(30, (call) => ask(search(fields), { to: { key: keys[call] }, ...more(call) }));
  const job = (field: string): Promise<number> =>
    timed(async () => {
      const started = await ask<{ job: { id: string } }>(
        `mutation ($collection: String!) { job: ${field} { id } }`,
      );
      await server.finish(started.job.id);
    });

  const feedback = (call: number): object => ({ like: examples(call + 1), unlike: examples(call + 500) });
  yield row('similar with 10 liked and 10 unliked examples', await searching(feedback));
  const region = { left: 0.25, top: 0.25, width: 0.5, height: 0.5 };
  yield row('similar by a region of a stored image', await searching(() => ({ region })));
  yield row('similar with shares', await searching(() => ({}), 'shares { colour texture layout }'));
  const pair = (call: number): Promise<unknown> => ask(DISTANCES, { from: keys[call], to: keys[call + 500] });
  yield row('a new pair under every measure', await medianTime(3, pair));

  yield row('tune from labels', await job('startTuning(collection: $collection)'));
  yield row('similar under tuned', await searching(() => ({ measure: 'tuned' })));

  const labelOf = (key: string): string => key.slice(0, key.lastIndexOf('/'));
  const open = keys.filter((_, at) => at % LABELLED_ONE_IN !== 0);
  await ask(UNLABEL, { keys: open, remove: [...new Set(keys.map(labelOf))] });
  const answer = async (call: number): Promise<void> => {
    await ask(LABEL, { keys: [open[call]], add: [labelOf(open[call])] });
    await ask(SUGGEST);
  };
  yield row('give a label, then get new suggestions and doubts', await medianTime(5, answer));
  const clusters =
    'query ($collection: String!) { clusters(collection: $collection) { images(first: 6) { key } } }';
  yield row('clusters', await timed(() => ask(clusters)));

  yield row(
    'rebuild as patches at native scale',
    await job('setView(collection: $collection, view: { mode: PATCHES })'),
  );
}

export default {
  name: 'assist',
  title: 'Feedback, regions, tuning and suggestions, through HTTP',
  async *rows() {
    const server = await BenchServer.create({ allowImport: Object.keys(SETS).map(folderOf) });
    try {
      for (const name of Object.keys(SETS)) yield* rowsOf(server, name);
    } finally {
      await server.dispose();
    }
  },
} satisfies Section;
