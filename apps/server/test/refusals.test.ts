import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { colours, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();
let importId: string;

beforeAll(async () => {
  const directory = join(server.store.folder, 'images');
  await writeFiles(directory, colours(9, 1));
  await server.createCollection('images');
  importId = await server.startImport('images', directory, 'removeMissing: true');
  await server.job(importId);
});

const setState = (id: string, state: string) =>
  server.sql(`UPDATE "Job" SET state = '${state}' WHERE id = ${id}`);
const getControls = (id: string, key?: object) =>
  server.ask(`{ job(id: ${id}) { canCancel canRetry } }`, {}, key);
const retryJob = (id: string, key?: object) => server.ask(`mutation { retryJob(id: ${id}) { id } }`, {}, key);

test('cancelling and retrying an import need an admin key for all collections', async () => {
  const keys = [
    await server.createKey('curator', 'CURATOR'),
    await server.createKey('scoped', 'ADMIN', ['images']),
  ];
  await server.setQueuesPaused(true);
  await setState(importId, 'RUNNING');
  expect(await getControls(importId)).toEqual({ canCancel: true, canRetry: false });
  const cancelJob = (key?: object) =>
    server.ask(`mutation { cancelJob(id: ${importId}) { state } }`, {}, key);
  for (const key of keys) {
    expect(await getControls(importId, key)).toEqual({ canCancel: false, canRetry: false });
    await expect(cancelJob(key)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  }
  expect(await cancelJob()).toEqual({ state: 'CANCELLED' });
  for (const key of keys) {
    expect(await getControls(importId, key)).toEqual({ canCancel: false, canRetry: false });
    await expect(retryJob(importId, key)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  }
  expect(await getControls(importId)).toEqual({ canCancel: false, canRetry: true });
  await server.setQueuesPaused(false);
  await retryJob(importId);
  expect(await server.job(importId)).toMatchObject({ state: 'SUCCEEDED' });
});

test('a superseded rebuild cannot be retried', async () => {
  const setView = async (size: number) => {
    const { id } = await server.ask(
      `mutation { setView(collection: "images", view: { size: ${size} }) { id } }`,
    );
    await server.job(id);
    await setState(id, 'CANCELLED');
    return id;
  };
  const [olderId, newerId] = [await setView(64), await setView(96)];
  expect((await getControls(olderId)).canRetry).toBe(false);
  await expect(retryJob(olderId)).rejects.toMatchObject({ code: 'WRONG_JOB_STATE' });
  await retryJob(newerId, await server.createKey('rebuilder', 'CURATOR'));
  expect(await server.job(newerId)).toMatchObject({ state: 'SUCCEEDED' });
});

test('the job of a deleted run can be retried only once the run is restored', async () => {
  const { id, job } = await server.ask(
    'mutation { startEvaluation(collection: "images", measures: ["auto"]) { id job { id } } }',
  );
  await server.job(job.id);
  await setState(job.id, 'CANCELLED');
  await server.ask(`mutation { deleteRun(id: ${id}) }`);
  await expect(retryJob(job.id)).rejects.toMatchObject({ code: 'WRONG_JOB_STATE' });
  await server.ask(`mutation { restoreRun(id: ${id}) { id } }`);
  expect((await getControls(job.id)).canRetry).toBe(true);
});

test('auto replaces a default measure that is not loaded', async () => {
  await server.sql(`UPDATE "Collection" SET "defaultMeasure" = 'unloaded'`);
  expect(await server.ask('{ collection(name: "images") { defaultMeasure defaultMeasureWarning } }')).toEqual(
    {
      defaultMeasure: 'auto',
      defaultMeasureWarning: expect.stringMatching(/"unloaded".*measure file/),
    },
  );
  const query = 'query ($key: String!) { similar(collection: "images", to: { key: $key }) { measure } }';
  expect(await server.ask(query, { key: Object.keys(colours(9, 1))[0] })).toEqual({ measure: 'auto' });
});

test.each([
  [{ cutoffs: [4, 1e12] }, 'The number 1000000000000 is out of range for "cutoffs".'],
  [{ options: { seed: -1e12 } }, 'The number -1000000000000 is out of range for "seed".'],
  [{ options: { sample: 1.5 } }, 'Expected a whole number for "sample", but received 1.5.'],
  [{ options: { split: 'Infinity' } }, 'Expected a finite number for "split", but received "Infinity".'],
])('an invalid number in %j is named', async (variables, message) => {
  const query = `query ($cutoffs: [Int!], $options: RunOptions) {
    collection(name: "images") { runEstimate(measures: ["auto"], cutoffs: $cutoffs, options: $options) { seconds } } }`;
  await expect(server.ask(query, variables)).rejects.toMatchObject({ message });
});
