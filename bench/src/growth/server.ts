/** One collection's life through GraphQL. Each part leaves the collection as the next needs it. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { listImages } from '@kolmo/imaging';
import { kolmo } from '../common/command.js';
import { range, scratchFolder } from '../common/harness.js';
import { analysedPhotos, smallPhotos } from '../scale/photos.js';
import { fillCollection } from '../scale/stored.js';
import { BenchServer } from '../common/server.js';
import { picture } from '../strain/fixture.js';
import { dashboardRows } from './dashboard.js';
import { labelRows } from './labels.js';
import { runRows, suggestionRows } from './learning.js';
import { pageRows } from './pages.js';
import { COLLECTION, IN, Session } from './session.js';
import type { Stopwatch } from './stopwatch.js';

const DIMENSIONS = 32;

async function startRows(session: Session, folder: string): Promise<void> {
  const { server, watch, keys } = session;
  const search = (): Promise<unknown> =>
    session.ask(`{ similar(${IN}, to: { key: "${keys[0]}" }) { exact } }`);
  await search();
  await watch.all('import the unchanged folder again', () =>
    session.job(`importFolder(${IN}, path: ${JSON.stringify(folder)}, labelsFromFolders: false)`),
  );
  await server.stop();
  await watch.all('from a new process to its first search', () => server.start().then(search));
}

async function imageRows(session: Session): Promise<void> {
  const { watch, keys } = session;
  await watch.few('add an image and delete it', async (call) => {
    await session.ask(`mutation { putImage(${IN}, key: "new", base64: "${picture(call)}") { key } }`);
    assert(await session.ask(`mutation { deleteImage(${IN}, key: "new") }`));
  });
  const rows = keys.map((key, row) => [key, ...range(DIMENSIONS).map((at) => 1 + (row % (at + 2)))].join());
  const base64 = Buffer.from(rows.join('\n')).toString('base64');
  await watch.all(`import a vector of ${DIMENSIONS} values for each image`, () =>
    session.ask(
      `mutation ($base64: String!) { importVectors(${IN}, fileName: "vectors.csv", base64: $base64) { imported } }`,
      { base64 },
    ),
  );
}

async function backupRows({ server, watch }: Session, postgres?: string): Promise<void> {
  const folder = await scratchFolder();
  const file = join(folder.path, 'backup.tar');
  const { url, adminKey } = server.running;
  const empty = await BenchServer.create({ postgres });
  try {
    await empty.stop();
    await watch.all('kolmo backup', () => kolmo(['backup', file, '--url', url, '--key', adminKey]));
    const { dataDir, databaseUrl } = empty.store;
    watch.bystander = undefined;
    await watch.all('kolmo restore', () =>
      kolmo(['restore', file, '--data-dir', dataDir], { DATABASE_URL: databaseUrl }),
    );
  } finally {
    await Promise.all([empty.dispose(), folder.remove()]);
  }
}

async function deletionRows(session: Session): Promise<void> {
  const { watch, keys } = session;
  const count = await watch.all('delete half of the images', () =>
    session.ask(`mutation ($keys: [String!]) { deleteImages(${IN}, images: { keys: $keys }) }`, {
      keys: keys.slice(keys.length / 2),
    }),
  );
  assert.equal(count, keys.length / 2);
  await watch.few('delete the collection and restore it', async () => {
    const { id } = await session.ask<{ id: string }>(
      `mutation { deleteCollection(name: "${COLLECTION}") { id } }`,
    );
    await session.ask(`mutation { restoreCollection(id: ${id}) { id } }`);
  });
}

export async function serverGrowth(watch: Stopwatch, postgres?: string): Promise<void> {
  const folder = await smallPhotos(watch.size);
  const keys = (await listImages(folder)).files.map(({ key }) => key).sort();
  const server = await BenchServer.create({ allowImport: [folder], postgres });
  const session = new Session(server, watch, keys);
  const bystander = (): Promise<unknown> => session.read(`image(key: "${keys[0]}") { labels }`);
  try {
    await server.stop();
    await fillCollection(server.store, COLLECTION, analysedPhotos(watch.size), folder);
    await server.start();
    await startRows(session, folder);
    watch.bystander = bystander;
    for (const rows of [labelRows, pageRows, suggestionRows, runRows, imageRows]) await rows(session);
    await watch.all('export the files in class folders', () => session.download('class-folders'));
    await backupRows(session, postgres);
    watch.bystander = bystander;
    await dashboardRows(session);
    await deletionRows(session);
  } finally {
    await server.dispose();
  }
}
