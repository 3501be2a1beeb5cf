import { base64 } from './pictures.js';
import type { TestServer } from './server.js';

/** A collection of a few pictures, and short ways to work on its ground truth. */
export async function createTruthFixture(server: TestServer, collection: string, keys: string[]) {
  await server.createCollection(collection);
  await server.putImages(
    collection,
    keys.map((key, at) => ({ key, base64: base64(at % 12) })),
  );
  const call = (field: string, args: string, fields: string) =>
    server.ask(`mutation { ${field}(collection: "${collection}", ${args}) ${fields} }`);
  const read = (fields: string, variables = {}, declared = '') =>
    server.ask(`query ${declared} { collection(name: "${collection}") { ${fields} } }`, variables);
  return {
    call,
    read,
    step: (field: string, args: string) => call(field, args, '{ id summary author changeCount }'),
    label: (keys: string[], change: string) =>
      call(
        'labelImages',
        `images: { keys: ${JSON.stringify(keys)} }, ${change}`,
        '{ id summary author changeCount }',
      ),
    undo: ({ id }: { id: string }) => call('undoEdit', `id: ${id}`, '{ restoredCount keptCount }'),
    labels: () => server.labels(collection),
    counts: async () =>
      Object.fromEntries(
        (await read('labels { name imageCount }')).labels.map(({ name, imageCount }: any) => [
          name,
          imageCount,
        ]),
      ),
    async keys(filter: object): Promise<string> {
      const { images } = await read(
        'images(filter: $filter) { totalCount nodes { key } }',
        { filter },
        '($filter: ImageFilter)',
      );
      if (images.totalCount !== images.nodes.length) throw new Error(`It counts ${images.totalCount}.`);
      return images.nodes.map(({ key }: any) => key).join();
    },
    async download(name: string, format = 'csv'): Promise<Buffer> {
      const response = await fetch(
        `${server.url}/files/${name}?${new URLSearchParams({ collection, format })}`,
        {
          headers: { authorization: `Bearer ${server.adminKey}` },
        },
      );
      if (!response.ok) throw new Error(await response.text());
      return Buffer.from(await response.arrayBuffer());
    },
    importFile: (bytes: string | Buffer, options = {}) =>
      server.ask(
        `mutation ($file: LabelFile!) { importLabels(collection: "${collection}", file: $file) {
          edit { id changeCount } preview { addedCount removedCount notes } } }`,
        { file: { name: 'labels.csv', base64: Buffer.from(bytes).toString('base64'), ...options } },
      ),
  };
}
