/** Values with a checksum, so that a torn or damaged cache file reads as absent. */
import { deserialize, serialize } from 'node:v8';
import { crc32 } from 'node:zlib';

const HEAD_BYTES = 8;

/** Length, checksum, value. */
export function seal(value: unknown): Buffer {
  const body = serialize(value);
  const head = Buffer.alloc(HEAD_BYTES);
  head.writeUInt32LE(body.length);
  head.writeUInt32LE(crc32(body), 4);
  return Buffer.concat([head, body]);
}

/** The value at the start of a file, and where it ends. Throws if it is damaged. */
export function unseal<Value>(read: (start: number, length: number) => Buffer): {
  value: Value;
  end: number;
} {
  const head = read(0, HEAD_BYTES);
  const body = read(HEAD_BYTES, head.readUInt32LE());
  if (crc32(body) !== head.readUInt32LE(4)) throw new Error('The checksum does not match.');
  return { value: deserialize(body) as Value, end: HEAD_BYTES + body.length };
}
