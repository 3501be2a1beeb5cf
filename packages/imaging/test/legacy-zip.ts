import { crc32 } from 'node:zlib';

interface LegacyEntry {
  /** The bytes of the name, as Latin-1 text. */
  rawName: string;
  content?: string | Buffer;
  flags?: number;
  unicodePath?: string;
}

/** An uncompressed zip archive as Windows writes it. yazl can only write UTF-8 names. */
export function buildLegacyZip(entries: LegacyEntry[]): Buffer {
  const pack = (...words: number[]) => Buffer.from(Uint16Array.from(words).buffer);
  const split = (value: number) => [value & 0xffff, value >>> 16];
  let [body, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const { rawName, content = 'P2 1 1 255 7', flags = 0, unicodePath } of entries) {
    const [name, data] = [Buffer.from(rawName, 'latin1'), Buffer.from(content)];
    const field = Buffer.concat([Buffer.of(1), pack(...split(crc32(name))), Buffer.from(unicodePath ?? '')]);
    const extra = unicodePath ? Buffer.concat([pack(0x7075, field.length), field]) : Buffer.alloc(0);
    const sizes = [crc32(data), data.length, data.length].flatMap(split);
    const header = [20, flags, 0, 0, 33, ...sizes, name.length, extra.length];
    const central = pack(0x4b50, 0x0201, 20, ...header, 0, 0, 0, 0, 0, ...split(body.length));
    directory = Buffer.concat([directory, central, name, extra]);
    body = Buffer.concat([body, pack(0x4b50, 0x0403, ...header), name, extra, data]);
  }
  const counts = [entries.length, entries.length, ...split(directory.length), ...split(body.length)];
  return Buffer.concat([body, directory, pack(0x4b50, 0x0605, 0, 0, ...counts, 0)]);
}
