/** The image file directories (IFDs) of a TIFF or BigTIFF file: TIFF 6.0, section 2. */
import { cutShort } from '../../base/failures.js';

export const TAG = {
  newSubfileType: 254,
  subfileType: 255,
  imageWidth: 256,
  imageLength: 257,
  bitsPerSample: 258,
  compression: 259,
  photometric: 262,
  fillOrder: 266,
  imageDescription: 270,
  make: 271,
  stripOffsets: 273,
  orientation: 274,
  samplesPerPixel: 277,
  rowsPerStrip: 278,
  stripByteCounts: 279,
  planarConfiguration: 284,
  t4Options: 292,
  pageNumber: 297,
  predictor: 317,
  colorMap: 320,
  tileWidth: 322,
  tileLength: 323,
  tileOffsets: 324,
  tileByteCounts: 325,
  subIfds: 330,
  inkSet: 332,
  extraSamples: 338,
  sampleFormat: 339,
  jpegTables: 347,
  ycbcrSubsampling: 530,
  imageDepth: 32997,
  photoshopResources: 34377,
  iccProfile: 34675,
  gdalNoData: 42113,
  lercParameters: 50674,
  dngVersion: 50706,
} as const;

/** Bytes per value, indexed by field type. Readers must skip a field of an unknown type. */
const TYPE_SIZES = [0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8];
const BIG_TIFF_VERSION = 43;

export class TiffDirectory {
  readonly isLittleEndian: boolean;
  /** Offset of the next IFD, or 0. */
  readonly nextOffset: number;
  readonly byteLength: number;
  private readonly fields = new Map<number, { valueSize: number; offset: number; byteLength: number }>();

  /** Parses the IFD at `offset`, by default the first. */
  constructor(
    readonly file: Buffer,
    offset?: number,
  ) {
    this.isLittleEndian = file.toString('latin1', 0, 2) === 'II';
    const wordSize = this.readUnsigned(2, 2) === BIG_TIFF_VERSION ? 8 : 4;
    const countSize = wordSize === 8 ? 8 : 2;
    offset ??= this.readUnsigned(wordSize, wordSize);
    const entrySize = 4 + 2 * wordSize;
    const end = offset + countSize + entrySize * this.readUnsigned(offset, countSize);
    if (end > file.length) throw cutShort();
    for (let entry = offset + countSize; entry < end; entry += entrySize) {
      const valueSize = TYPE_SIZES.at(this.readUnsigned(entry + 2, 2)) ?? 0;
      const byteLength = valueSize * this.readUnsigned(entry + 4, wordSize);
      if (byteLength === 0) continue;
      const inline = entry + 4 + wordSize;
      const valueOffset = byteLength <= wordSize ? inline : this.readUnsigned(inline, wordSize);
      this.fields.set(this.readUnsigned(entry, 2), { valueSize, offset: valueOffset, byteLength });
    }
    this.byteLength = end - offset;
    this.nextOffset = end + wordSize <= file.length ? this.readUnsigned(end, wordSize) : 0;
  }

  hasTag(tag: number): boolean {
    return this.fields.has(tag);
  }

  /** The values of an unsigned integer field. Empty if the tag is absent. */
  getNumbers(tag: number): number[] {
    const field = this.fields.get(tag);
    if (!field) return [];
    const { valueSize, offset, byteLength } = field;
    if (offset + byteLength > this.file.length) throw cutShort();
    return Array.from({ length: byteLength / valueSize }, (_, index) =>
      this.readUnsigned(offset + index * valueSize, valueSize),
    );
  }

  getNumber(tag: number, defaultValue: number): number {
    const field = this.fields.get(tag);
    return field ? this.readUnsigned(field.offset, field.valueSize) : defaultValue;
  }

  getBytes(tag: number): Buffer | undefined {
    const field = this.fields.get(tag);
    return field && this.file.subarray(field.offset, field.offset + field.byteLength);
  }

  getText(tag: number): string | undefined {
    return this.getBytes(tag)?.toString('latin1').split('\0', 1)[0];
  }

  private readUnsigned(offset: number, size: number): number {
    const { file, isLittleEndian } = this;
    if (offset + size > file.length) throw cutShort();
    if (size === 8)
      return Number(isLittleEndian ? file.readBigUInt64LE(offset) : file.readBigUInt64BE(offset));
    return isLittleEndian ? file.readUIntLE(offset, size) : file.readUIntBE(offset, size);
  }
}

/** Bits of NewSubfileType: a reduced-resolution version, or a transparency mask, of another image. */
const AUXILIARY_SUBFILE_BITS = 0b101;
const REDUCED_SUBFILE_TYPE = 2;

export function isAuxiliary(directory: TiffDirectory): boolean {
  return (
    (directory.getNumber(TAG.newSubfileType, 0) & AUXILIARY_SUBFILE_BITS) !== 0 ||
    directory.getNumber(TAG.subfileType, 1) === REDUCED_SUBFILE_TYPE
  );
}

/** The first `maxCount` IFDs of the chain. `isComplete` is false if it is longer, or ends in a damaged IFD. */
export function listDirectories(
  file: Buffer,
  maxCount: number,
): { directories: TiffDirectory[]; isComplete: boolean } {
  const directories = [new TiffDirectory(file)];
  const visitedOffsets = new Set<number>();
  // IFDs that overlap could otherwise take quadratic time.
  let remainingBytes = file.length;
  try {
    for (let { nextOffset } = directories[0]; nextOffset !== 0 && !visitedOffsets.has(nextOffset);) {
      if (directories.length === maxCount || remainingBytes < 0) return { directories, isComplete: false };
      visitedOffsets.add(nextOffset);
      const directory = new TiffDirectory(file, nextOffset);
      // It throws if the fields that every caller reads are out of bounds.
      isAuxiliary(directory);
      directories.push(directory);
      remainingBytes -= directory.byteLength;
      ({ nextOffset } = directory);
    }
  } catch {
    // A truncated stack still has readable first pages.
    return { directories, isComplete: false };
  }
  return { directories, isComplete: true };
}

/** Volumes (ImageDepth), large ImageJ stacks and tifffile's truncated series store all slices under one IFD. */
export function isSingleDirectoryStack(directory: TiffDirectory): boolean {
  const description = directory.getText(TAG.imageDescription) ?? '';
  const imageJCount = description.startsWith('ImageJ=') ? /^images=(\d+)/m.exec(description)?.[1] : 1;
  return (
    directory.getNumber(TAG.imageDepth, 1) > 1 ||
    Number(imageJCount) > 1 ||
    description.includes('"truncated": true')
  );
}
