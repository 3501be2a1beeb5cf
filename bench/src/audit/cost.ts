/** What an audit adds to an import, in CPU time. It reads `/proc`, so it needs Linux. */
import { readdir, readFile } from 'node:fs/promises';
import { WORKING_SIZE } from '@kolmo/distance';
import { inspectionMeasure, listImages } from '@kolmo/imaging';
import sharp from 'sharp';
import { dataset } from '../common/harness.js';
import { BenchServer } from '../common/server.js';
import { checkFloor, markdownTable } from '../common/table.js';

/** The smaller the images, the larger the audit's share. */
const SETS = ['corel-5k', 'uc-merced'];
const MAX_SHARE = 0.1;
const RASTER_COUNT = 100;
const TICK_MS = 10;

/** The CPU time of a process and of its children, running or ended. */
async function readCpuMs(pid: number): Promise<number> {
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  let ticks = 0;
  for (const other of pids) {
    const text = await readFile(`/proc/${other}/stat`, 'utf8').catch(() => '');
    // After the command's name come the state, the parent, and at 11 to 14 the four times.
    const fields = text
      .slice(text.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number);
    if (Number(other) === pid || fields[1] === pid)
      ticks += fields.slice(11, 15).reduce((sum, value) => sum + value);
  }
  return ticks * TICK_MS;
}

/** The CPU time that scoring takes for one of `paths`, on the raster that an import has decoded anyway. */
async function measureScoringMs(paths: readonly string[], repeatCount: number): Promise<number> {
  const { feature } = inspectionMeasure;
  if (feature.input !== 'raster') throw new Error('Expected inspections to read a raster.');
  const rasters = await Promise.all(
    paths.map(async (path) => ({
      width: WORKING_SIZE,
      height: WORKING_SIZE,
      data: await sharp(path).resize(WORKING_SIZE, WORKING_SIZE).removeAlpha().raw().toBuffer(),
    })),
  );
  const start = process.cpuUsage();
  for (let index = 0; index < repeatCount; index++) feature.extract(rasters[index % rasters.length]);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 / repeatCount;
}

async function measureSet(name: string): Promise<string[]> {
  const paths = (await listImages(dataset(name))).files.map(({ path }) => path);
  const scoringMs = await measureScoringMs(paths.slice(0, RASTER_COUNT), paths.length);
  const server = await BenchServer.create({ allowImport: [dataset(name)] });
  const measureMsPerImage = async (work: () => Promise<unknown>): Promise<number> => {
    const startMs = await readCpuMs(server.running.child.pid!);
    await work();
    return ((await readCpuMs(server.running.child.pid!)) - startMs) / paths.length;
  };
  try {
    const importMs = (await measureMsPerImage(() => server.importFolder(name, dataset(name)))) - scoringMs;
    const auditMs = await measureMsPerImage(() =>
      server.ask(`{ collection(name: "${name}") { audit { auditedCount } } }`),
    );
    checkFloor(
      `the allowed share of the audit in importing ${name} over its own`,
      (MAX_SHARE * importMs) / scoringMs,
      1,
    );
    const format = (milliseconds: number): string =>
      `${milliseconds.toFixed(2)} ms, ${((100 * milliseconds) / importMs).toFixed(1)}%`;
    return [name, `${importMs.toFixed(1)} ms`, format(scoringMs), format(auditMs)];
  } finally {
    await server.dispose();
  }
}

export async function buildCostTable(): Promise<string> {
  const rows: string[][] = [];
  for (const name of SETS) rows.push(await measureSet(name));
  return markdownTable(['set', 'import', 'scores, during the import', 'first read of the audit'], rows);
}
