import type { BenchServer } from '../common/server.js';
import { CLASSES, COLLECTION, follow, picture } from './fixture.js';

/** The images that are always there. Each client also adds and deletes one of its own, so the size stays level. */
export const IMAGES = 400;

export interface Client {
  server: BenchServer;
  name: string;
  key: string;
  /** A whole number below `bound`. */
  below: (bound: number) => number;
}

interface Action {
  weight: number;
  run(client: Client): Promise<unknown>;
}

const IN = `collection: "${COLLECTION}"`;
const MATCHES = 'nodes { distance image { key labels thumbnailUrl } } pageInfo { endCursor }';
const MEASURES = ['auto', 'auto', 'context', 'rgb'];

async function download({ server, key }: Client, path: string): Promise<void> {
  const response = await fetch(server.running.url + path, { headers: { authorization: `Bearer ${key}` } });
  const text = await response.text();
  if (!response.ok) throw new Error(`HTTP ${response.status}: ${text}`);
}

export const ACTIONS: Record<string, Action> = {
  'search by key': {
    weight: 25,
    run: ({ server, key, below }) =>
      server.ask(
        `query ($key: String!, $measure: String) { similar(${IN}, to: { key: $key }, measure: $measure) { ${MATCHES} } }`,
        { key: String(below(IMAGES)), measure: MEASURES[below(MEASURES.length)] },
        key,
      ),
  },
  'search by upload': {
    weight: 8,
    run: ({ server, key, below }) =>
      server.ask(
        `query ($file: String!, $label: String!) {
          similar(${IN}, to: { base64: $file }, filter: { labels: [$label] }) { ${MATCHES} } }`,
        { file: picture(below(1e9)), label: `class ${below(CLASSES)}` },
        key,
      ),
  },
  'browse, with a thumbnail': {
    weight: 25,
    async run(client) {
      const { collection } = await client.server.ask<{
        collection: { images: { nodes: { thumbnailUrl: string }[] } };
      }>(
        `query ($offset: Int) { collection(name: "${COLLECTION}") {
          labels { name imageCount } images(first: 50, offset: $offset) { totalCount nodes { key labels thumbnailUrl } } } }`,
        { offset: client.below(IMAGES) },
        client.key,
      );
      await download(client, collection.images.nodes[0].thumbnailUrl);
    },
  },
  'list jobs': {
    weight: 10,
    run: ({ server, key }) => server.ask('{ jobs(first: 10) { nodes { id state done } } }', {}, key),
  },
  label: {
    weight: 15,
    run: ({ server, key, below }) =>
      server.ask(
        `mutation ($key: String!, $add: String!, $remove: String!) {
          labelEach(${IN}, images: [{ key: $key, add: [$add], remove: [$remove] }]) { __typename } }`,
        {
          key: String(below(IMAGES)),
          ...(below(2) ? { add: 'good', remove: 'bad' } : { add: 'bad', remove: 'good' }),
        },
        key,
      ),
  },
  'put an image': {
    weight: 8,
    run: ({ server, key, name, below }) =>
      server.ask(
        `mutation ($name: String!, $file: String!) { putImage(${IN}, key: $name, base64: $file) { key } }`,
        { name, file: picture(below(1e9)) },
        key,
      ),
  },
  'delete an image': {
    weight: 4,
    run: ({ server, key, name }) =>
      server.ask(`mutation ($name: String!) { deleteImage(${IN}, key: $name) }`, { name }, key),
  },
  'sign in': {
    weight: 2,
    run: ({ server, key }) =>
      server.ask('mutation ($key: String!) { signIn(key: $key) { name } }', { key }, ''),
  },
  'export labels': {
    weight: 2,
    run: (client) => download(client, `/files/labels?collection=${COLLECTION}&format=csv`),
  },
  'scan, followed by subscription': {
    weight: 1,
    async run({ server, key, below }) {
      const { startExactScan: job } = await server.ask<{ startExactScan: { id: string } }>(
        `mutation ($key: String!) { startExactScan(${IN}, to: { key: $key }, measure: "context") { id } }`,
        { key: String(below(IMAGES)) },
        key,
      );
      await follow(
        server,
        { query: 'subscription ($id: ID!) { job(id: $id) { state done } }', variables: job },
        { key },
      );
      await server.finish(job.id);
    },
  },
};
