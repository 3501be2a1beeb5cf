import { readFile } from 'node:fs/promises';
import { listImages } from '@kolmo/imaging';
import { dataset, median, medianTime, timed, type Row, type Section } from '../common/harness.js';
import { sharpAlone } from '../common/peers.js';
import { BenchServer, databases } from '../common/server.js';

const SIMILAR = `query ($to: Example!) {
  similar(collection: "corel", to: $to) { nodes { distance image { key labels thumbnailUrl } } }
}`;

async function* serverRows(name: string, postgres?: string): AsyncIterable<Row> {
  const [corel, other] = [dataset('corel-1000'), dataset('vistex-54')];
  const { files } = await listImages(corel);
  const against = {
    name: 'sharp alone',
    milliseconds: median([await sharpAlone(files), await sharpAlone(files), await sharpAlone(files)]),
  };

  const cold = await BenchServer.create({ allowImport: [corel], postgres });
  const first = await timed(() => cold.importFolder('corel', corel)).finally(() => cold.dispose());
  yield { work: `import corel-1000 as a new server's first work, ${name}`, milliseconds: first, against };

  const server = await BenchServer.create({ allowImport: [corel, other], postgres });
  try {
    // sharp's time leaves out its start too. These are other pictures, so nothing is cached.
    await server.importFolder('other', other);
    const milliseconds = await timed(() => server.importFolder('corel', corel));
    yield {
      work: `import corel-1000, ${name}`,
      milliseconds,
      against: { ...against, floor: 0.4, goal: 0.7 },
    };

    const byKey = (call: number): Promise<unknown> => server.ask(SIMILAR, { to: { key: files[call].key } });
    yield { work: `similar by key through HTTP, ${name}`, milliseconds: await medianTime(500, byKey) };
    const uploads = await Promise.all(files.slice(0, 120).map(({ path }) => readFile(path, 'base64')));
    const byUpload = (call: number): Promise<unknown> =>
      server.ask(SIMILAR, { to: { base64: uploads[call] } });
    yield { work: `similar by upload through HTTP, ${name}`, milliseconds: await medianTime(100, byUpload) };

    await server.stop();
    const restart = await timed(() => server.start().then(() => byKey(0)));
    yield { work: `from a new process to its first answer, ${name}`, milliseconds: restart };
  } finally {
    await server.dispose();
  }
}

export default {
  name: 'server',
  title: 'The server',
  async *rows() {
    for (const { name, postgres } of databases()) yield* serverRows(name, postgres);
  },
} satisfies Section;
