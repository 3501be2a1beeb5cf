import { truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { KolmoError } from '@kolmo/core';
import {
  MAX_FILE_BYTES,
  MAX_PIXELS,
  MAX_SAMPLE_BYTES,
  MAX_ZIP_ENTRIES,
  ZIP_RATIO_FREE_BYTES,
} from '@kolmo/imaging';
import yazl from 'yazl';
import { COLLECTION, picture } from './fixture.js';
import { counted, post, probe, put, spaces, type Probe } from './probe.js';

/** The start and end markers of a JPEG 2000 codestream around its size segment, and no samples. */
function jpeg2000Header(width: number, height: number, channels: number): Buffer {
  const bytes = Buffer.alloc(64);
  bytes.writeUInt32BE(0xff4fff51);
  bytes.writeUInt32BE(width, 8);
  bytes.writeUInt32BE(height, 12);
  bytes.writeUInt16BE(channels, 40);
  bytes.writeUInt16BE(0xffd9, 62);
  return bytes;
}

export const FILE_PROBES: Probe[] = [
  put('pixels', MAX_PIXELS / 1e6, () => {
    const [width, height] = [20_000, MAX_PIXELS / 20_000 + 1];
    const bitmap = Buffer.concat([
      Buffer.from(`P4 ${width} ${height}\n`),
      Buffer.alloc((width / 8) * height),
    ]);
    return { base64: bitmap.toString('base64') };
  }),
  put('unpacked samples', MAX_SAMPLE_BYTES / 1e6, () => ({
    // Four channels of four bytes.
    base64: jpeg2000Header(10_000, MAX_SAMPLE_BYTES / 160_000 + 1, 4).toString('base64'),
  })),
  probe('file bytes', /limit is 2000 MB/, async (server, folder) => {
    for (const name of ['small.ppm', 'sparse.ppm']) await writeFile(join(folder, name), picture(0), 'base64');
    await truncate(join(folder, 'sparse.ppm'), MAX_FILE_BYTES + 1);
    await server.importFolder('large files', folder);
    const { jobs } = await server.ask<{ jobs: { nodes: { skipped: { nodes: { reason: string }[] } }[] } }>(
      '{ jobs(collection: "large files") { nodes { skipped { nodes { reason } } } } }',
    );
    for (const { reason } of jobs.nodes.flatMap(({ skipped }) => skipped.nodes))
      throw new KolmoError('SKIPPED', reason);
  }),
  probe('archive bytes', /20,000,000,000/, (server) =>
    post(server, `/files/archive?collection=${COLLECTION}`, ['PK'], { 'content-length': 20e9 + 1 }),
  ),
  probe('archive ratio', /^LIMIT_EXCEEDED.*200/, async (server) => {
    const archive = new yazl.ZipFile();
    archive.addReadStream(Readable.from(spaces(ZIP_RATIO_FREE_BYTES + 1)), 'blank.bmp');
    archive.end();
    await post(server, `/files/archive?collection=${COLLECTION}`, [await buffer(archive.outputStream)]);
  }),
  counted('archive entries', MAX_ZIP_ENTRIES, async (most, server) => {
    const archive = new yazl.ZipFile();
    archive.end({ forceZip64Format: true, comment: '' });
    const bytes = await buffer(archive.outputStream);
    // An empty archive starts with its ZIP64 end record, which states the number of entries twice.
    for (const at of [24, 32]) bytes.writeBigUInt64LE(BigInt(most + 1), at);
    await post(server, `/files/archive?collection=${COLLECTION}`, [bytes]);
  }),
];
