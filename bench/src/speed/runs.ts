import { setTimeout as sleep } from 'node:timers/promises';
import { listImages } from '@kolmo/imaging';
import { withCli } from '../common/command.js';
import { dataset, medianTime, type Row, type Section } from '../common/harness.js';
import { BenchServer, databases } from '../common/server.js';

const MEASURES = ['auto', 'jpeg', 'rgb'];
const SEARCHES = 300;

const SIMILAR = `query ($key: String!) {
  similar(collection: "corel", to: { key: $key }) { nodes { distance image { key labels thumbnailUrl } } }
}`;

async function startRun(server: BenchServer, measures: readonly string[]): Promise<string> {
  const { startEvaluation } = await server.ask<{ startEvaluation: { job: { id: string } } }>(
    'mutation ($measures: [String!]!) { startEvaluation(collection: "corel", measures: $measures) { job { id } } }',
    { measures },
  );
  return startEvaluation.job.id;
}

/** Both sides are timed once their features are cached. */
function timeCommand(folder: string): Promise<number> {
  const measures = MEASURES.flatMap((measure) => ['--measure', measure]);
  return withCli((kolmo) => medianTime(3, () => kolmo('eval', folder, '-k', '20', ...measures)));
}

async function* serverRows(
  folder: string,
  command: number,
  name: string,
  postgres?: string,
): AsyncIterable<Row> {
  const { files } = await listImages(folder);
  const server = await BenchServer.create({ allowImport: [folder], postgres });
  try {
    await server.importFolder('corel', folder);
    yield {
      work: `a run of ${MEASURES.join(', ')} on corel-1000 through GraphQL, ${name}`,
      milliseconds: await medianTime(3, async () => server.finish(await startRun(server, MEASURES))),
      against: { name: 'kolmo eval', milliseconds: command, floor: 0.5, goal: 1 },
    };

    const search = (call: number): Promise<unknown> => server.ask(SIMILAR, { key: files[call].key });
    await medianTime(SEARCHES, search);
    const idle = await medianTime(SEARCHES, search);
    const id = await startRun(server, ['gzip']);
    const job = async (): Promise<{ state: string; done: number }> =>
      (
        await server.ask<{ job: { state: string; done: number } }>(
          'query ($id: ID!) { job(id: $id) { state done } }',
          { id },
        )
      ).job;
    for (let now = await job(); now.done === 0 && now.state !== 'FAILED'; now = await job()) await sleep(100);
    const milliseconds = await medianTime(SEARCHES, search);
    if ((await job()).state !== 'RUNNING') throw new Error('The gzip run ended before the searches did.');
    yield {
      work: `similar while a gzip run fills the cores, ${name}`,
      milliseconds,
      against: { name: 'idle', milliseconds: idle, floor: 1 / 3 },
    };
  } finally {
    await server.dispose();
  }
}

export default {
  name: 'runs',
  title: 'Evaluation runs',
  async *rows() {
    const folder = dataset('corel-1000');
    const command = await timeCommand(folder);
    for (const { name, postgres } of databases()) yield* serverRows(folder, command, name, postgres);
  },
} satisfies Section;
