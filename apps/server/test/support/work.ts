/** One of every kind of work that a user can leave in a store, and how to read it back. */
import { join } from 'node:path';
import { base64, colours, writeFiles } from './pictures.js';
import type { TestServer } from './server.js';

const AWKWARD = 'tab\t"quote" \\N \\ {a,b} NULL é 😀';

/** Makes the collections "folder" and "uploads", and a deleted one. Gives the secret of a reader's key. */
export async function doWork(server: TestServer): Promise<string> {
  const folder = await writeFiles(join(server.store.folder, 'folder'), {
    ...colours(9),
    'broken.jpg': 'text',
  });
  await server.importFolder(await server.createCollection('folder'), folder);
  const images = Object.entries(colours(30, 100)).map(([key, seed]) => ({
    key,
    base64: base64(seed),
    vector: [seed, 0.1, -1e-30],
  }));
  const copy = {
    key: AWKWARD,
    base64: base64(100),
    metadata: { text: `${AWKWARD}\n`, none: null, small: 1e-7 },
  };
  await server.putImages(
    await server.createCollection('uploads'),
    [...images, copy],
    'labelsFromFolders: true',
  );
  await server.createCollection('deleted');

  const mutate = (field: string) => server.ask(`mutation { ${field} }`);
  const on = (name: string, rest: string, selection = '{ __typename }') =>
    mutate(`${name}(collection: "uploads", ${rest}) ${selection}`);
  await mutate('deleteCollection(name: "deleted") { id }');
  // A fixture must not be purged, however old it gets.
  await server.sql(`UPDATE "Collection" SET "deletedAt" = '2999-01-01' WHERE name = 'deleted'`);
  await on('labelImages', `images: { keys: ["blue/101.ppm"] }, add: ["007", "=1+1"]`);
  await on('labelImages', 'images: { keys: ["red/102.ppm"] }, add: ["guess"], origin: SUGGESTED');
  const mistake = await on('labelImages', 'images: { filter: {} }, add: ["mistake"]', '{ id }');
  await on('undoEdit', `id: "${mistake.id}"`);
  await on('setLabelColour', 'name: "007", colour: "#123456"');
  await on('judge', 'judgements: [{ query: "red/102.ppm", key: "red/105.ppm", grade: 0.1 }]');
  await on('addToGroup', 'name: "group", images: { keys: ["red/102.ppm", "red/105.ppm"] }, asQueries: true');
  await server.job((await on('findDuplicates', '', '{ id }')).id);
  await on('decideDuplicates', 'key: "green/100.ppm", verdict: KEEP');
  await server.job((await on('startTuning', '', '{ id }')).id);
  await on('setDefaultMeasure', 'measure: "context"');
  const run = await on(
    'startEvaluation',
    'measures: ["auto", "rgb"], cutoffs: [4], name: "first"',
    '{ job { id } }',
  );
  await server.job(run.job.id);
  return (await mutate('createKey(name: "reader", role: READER, collections: ["uploads"]) { secret }'))
    .secret;
}

/** What users did, with nothing that a later version may derive in another way. */
export async function readWork(server: TestServer, readerKey: string) {
  const collection = (name: string) =>
    server.ask(`{ collection(name: "${name}") { id createdAt defaultMeasure imageCount
      images { nodes { key hash labels suggestedLabels metadata } }
      labels { name colour imageCount }
      tuning { imageCount labelCount }
      judgedQueries { nodes { key judgedCount } }
      queryGroups { nodes { name imageCount queryCount } }
      duplicates(state: KEPT) { nodes { members { kept image { key } } } }
      edits { nodes { id author summary createdAt undoneBy } }
      runs { nodes { id name results { measure map precision(k: 4) } answers(index: 0) { results { image { key } } } } } } }`);
  return {
    folder: await collection('folder'),
    uploads: await collection('uploads'),
    grades: await server.ask(
      '{ collection(name: "uploads") { judgements(query: "red/102.ppm") { nodes { key grade } } } }',
    ),
    deleted: await server.sql(`SELECT name FROM "Collection" WHERE "deletedAt" IS NOT NULL`),
    vectors: await server.ask('{ vectorSets(collection: "uploads") { dimensions imageCount } }'),
    reader: await server.ask('{ collections { name } }', {}, { authorization: `Bearer ${readerKey}` }),
  };
}
