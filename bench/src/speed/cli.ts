import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { listImages } from '@kolmo/imaging';
import { withCli } from '../common/command.js';
import { dataset, median, type Row, type Section, timed } from '../common/harness.js';

const CALL_COUNT = 11;

async function searchRows(dir: string, limits?: { floor: number; goal: number }): Promise<Row[]> {
  const { files } = await listImages(dir);
  const work = `kolmo search, ${files.length.toLocaleString('en')} images`;
  return withCli(async (kolmo) => {
    const search = (call: number): Promise<unknown> => kolmo('search', files[call].path, dir, '--json');
    const first = await timed(() => search(0));
    const [times, nodeTimes]: number[][] = [[], []];
    for (let call = 1; call <= CALL_COUNT; call++) {
      times.push(await timed(() => search(call)));
      nodeTimes.push(await timed(() => promisify(execFile)(process.execPath, ['-e', '0'])));
    }
    const against = { name: '`node -e 0`', milliseconds: median(nodeTimes), ...limits };
    return [
      { work: `${work}, first call`, milliseconds: first },
      { work: `${work}, cached`, milliseconds: median(times), against },
    ];
  });
}

export default {
  name: 'cli',
  title: 'The command line',
  async *rows() {
    yield* await searchRows(dataset('corel-1000'), { floor: 1 / 6, goal: 1 / 3 });
    yield* await searchRows(dataset('corel-5k'));
  },
} satisfies Section;
