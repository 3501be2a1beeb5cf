/** Files of labels and vectors. Those that no request could hold are given to the command line. */
import { spawn } from 'node:child_process';
import { rm, truncate, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { KolmoError } from '@kolmo/core';
import yazl from 'yazl';
import { KOLMO } from '../common/command.js';
import type { BenchServer } from '../common/server.js';
import { CAP_MEGABYTES, residentMegabytes } from './memory.js';
import { counted, IN, probe, spaces, type Probe } from './probe.js';

function preview(server: BenchServer, bytes: Buffer): Promise<unknown> {
  return server.ask(`query ($file: LabelFile!) { previewLabels(${IN}, file: $file) { imageCount } }`, {
    file: { name: 'labels', base64: bytes.toString('base64') },
  });
}

/** Gives `kolmo eval` a sparse table, under the same cap as the server. */
function evaluated(limit: string, bytes: number, start: string, args = (path: string) => [path]): Probe {
  return probe(limit, new RegExp(`larger than ${bytes / 1e6} MB`), async (_, folder) => {
    const path = join(folder, 'table');
    await writeFile(path, start, 'latin1');
    await truncate(path, bytes + 1);
    const child = spawn(process.execPath, [KOLMO, 'eval', ...args(path)], {
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const said = text(child.stderr);
    for (; child.exitCode === null && child.signalCode === null; await sleep(25))
      if ((await residentMegabytes(child)) > CAP_MEGABYTES) child.kill('SIGKILL');
    await rm(path);
    throw new KolmoError(child.signalCode ?? `EXIT_${child.exitCode}`, (await said).trim());
  });
}

export const TABLE_PROBES: Probe[] = [
  counted('table: workbook', 400, async (most, server) => {
    const workbook = new yazl.ZipFile();
    workbook.addReadStream(Readable.from(spaces(most * 1e6 + 1)), 'xl/worksheets/sheet1.xml');
    workbook.end();
    await preview(server, await buffer(workbook.outputStream));
  }),
  evaluated('table: vectors as text', 500e6, 'a,1,2\n'),
  evaluated('table: vectors as NPY', 2000e6, '\x93NUMPY'),
  evaluated('table: labels', 250e6, '0,a\n', (path) => [dirname(path), '--labels', path]),
];
