/** Builds an in-memory TIFF, which is how sharp is given compressed blocks, CMYK samples or an ICC profile. */
import { endianness } from 'node:os';
import { TAG } from './directory.js';

/** Values by tag. Numbers are written as LONG, strings as ASCII, and bytes as UNDEFINED. Undefined values are omitted. */
export type TiffFields = Record<number, number | readonly number[] | string | Uint8Array | undefined>;

const [ASCII, LONG, UNDEFINED] = [2, 4, 7];
const [HEADER_SIZE, ENTRY_SIZE, INLINE_SIZE] = [8, 12, 4];

function encodeField(value: NonNullable<TiffFields[number]>): [type: number, Uint8Array | Uint32Array] {
  if (typeof value === 'string') return [ASCII, Buffer.from(`${value}\0`)];
  return value instanceof Uint8Array ? [UNDEFINED, value] : [LONG, Uint32Array.from([value].flat())];
}

/** The file has the machine's byte order, so `strips` can be views of typed arrays. */
export function buildTiff(fields: TiffFields, strips: readonly Uint8Array[]): Buffer {
  const chunks: Uint8Array[] = [];
  let size = HEADER_SIZE;
  /** Returns the offset of `bytes`. TIFF requires even offsets. */
  const appendChunk = (bytes: Uint8Array): number => {
    const offset = size;
    chunks.push(bytes, new Uint8Array(bytes.length % 2));
    size += bytes.length + (bytes.length % 2);
    return offset;
  };
  const stripOffsets = strips.map(appendChunk);
  const allFields: TiffFields = {
    ...fields,
    [TAG.stripOffsets]: stripOffsets,
    [TAG.stripByteCounts]: strips.map(({ length }) => length),
  };
  // Integer keys are enumerated in ascending order, which TIFF requires of tags.
  const entries = Object.entries(allFields).flatMap(([tag, value]) => {
    if (value === undefined) return [];
    const [type, values] = encodeField(value);
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    const entry = new Uint8Array(ENTRY_SIZE);
    new Uint16Array(entry.buffer).set([Number(tag), type]);
    new Uint32Array(entry.buffer).set(
      [values.length, bytes.length > INLINE_SIZE ? appendChunk(bytes) : 0],
      1,
    );
    if (bytes.length <= INLINE_SIZE) entry.set(bytes, ENTRY_SIZE - INLINE_SIZE);
    return [entry];
  });
  const header = new Uint8Array(HEADER_SIZE);
  new Uint16Array(header.buffer).set([endianness() === 'LE' ? 0x4949 : 0x4d4d, 42]);
  new Uint32Array(header.buffer)[1] = size;
  const entryCount = new Uint8Array(Uint16Array.of(entries.length).buffer);
  return Buffer.concat([header, ...chunks, entryCount, ...entries, new Uint8Array(4)]);
}

export interface InterleavedImage {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array | Uint16Array;
}

/** An uncompressed TIFF of interleaved samples. `fields` must hold the photometric interpretation. */
export function wrapSamples({ width, height, data }: InterleavedImage, fields: TiffFields): Buffer {
  return buildTiff(
    {
      [TAG.imageWidth]: width,
      [TAG.imageLength]: height,
      [TAG.bitsPerSample]: 8 * data.BYTES_PER_ELEMENT,
      [TAG.samplesPerPixel]: data.length / (width * height),
      ...fields,
    },
    [new Uint8Array(data.buffer, data.byteOffset, data.byteLength)],
  );
}
