/** Work that starts from many files, or from large ones. */
import { readFile } from 'node:fs/promises';
import { listImages } from '@kolmo/imaging';
import { onAllCores, requireSetting, timed, type Row, type Section } from '../common/harness.js';
import { sharpAlone } from '../common/peers.js';
import { BenchServer } from '../common/server.js';
import { fileRows } from '../speed/duplicates.js';
import { largePhotos, smallPhotos } from './photos.js';

const SMALL = Number(process.env.KOLMO_BENCH_IMAGES ?? 100_000);
const [LARGE, DUPLICATES] = [200, SMALL / 5];

/** sharp is timed on this many of the files, evenly spread, before and after the import. */
const SAMPLE = 10_000;

async function importRow(server: BenchServer, name: string, folder: string): Promise<Row> {
  const { files } = await listImages(folder);
  const sample = files.filter((_, at) => at % Math.ceil(files.length / SAMPLE) === 0);
  // Both sides read from the system's cache.
  await onAllCores(files, async ({ path }) => void (await readFile(path)));
  const before = await sharpAlone(sample);
  const milliseconds = await timed(() => server.importFolder(name, folder));
  const each = (before + (await sharpAlone(sample))) / 2 / sample.length;
  return {
    work: `import ${files.length.toLocaleString('en')} ${name}`,
    milliseconds,
    against: { name: 'sharp alone', milliseconds: each * files.length, floor: 0.5, goal: 0.8 },
  };
}

export default {
  name: 'files',
  title: 'Many files',
  async *rows() {
    const postgres = requireSetting('KOLMO_TEST_DATABASE_URL', "a Postgres for Kolmo's servers");
    const [small, large] = [await smallPhotos(SMALL), await largePhotos(LARGE)];
    const server = await BenchServer.create({ allowImport: [small, large], postgres });
    try {
      const stored = async (): Promise<number> =>
        (await server.sql<{ size: number }>('SELECT pg_database_size(current_database())::float8 AS size'))[0]
          .size;
      const empty = await stored();
      yield await importRow(server, 'small photos', small);
      yield {
        work: 'the database, an image',
        bytes: ((await stored()) - empty) / SMALL,
        floor: 6000,
        goal: 3000,
      };
      yield await importRow(server, '12-megapixel photos', large);
    } finally {
      await server.dispose();
    }
    yield* fileRows(await smallPhotos(DUPLICATES));
  },
} satisfies Section;
