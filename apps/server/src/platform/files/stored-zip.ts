/**
 * Writes a zip archive without compression (APPNOTE 6.3, sections 4.3 and 4.5.3). Unlike the zip libraries, it accepts
 * each entry's CRC-32, so that worker threads can compute those.
 */
const SIGNATURES = {
  localHeader: 0x04034b50,
  centralHeader: 0x02014b50,
  zip64End: 0x06064b50,
  zip64Locator: 0x07064b50,
  end: 0x06054b50,
};
const ZIP64_VERSION = 45;
const MADE_ON_UNIX = (3 << 8) | ZIP64_VERSION;
const METHOD_STORED = 0;
const [LOCAL_HEADER_BYTES, CENTRAL_HEADER_BYTES] = [30, 46];
const UTF8_FLAG = 1 << 11;
const REGULAR_FILE_MODE = 0o100664;
const [MAX_16, MAX_32] = [0xffff, 0xffffffff];

/** Little-endian integers, as pairs of a width in bytes and a value. */
function encodeRecord(fields: readonly number[]): Buffer {
  let length = 0;
  for (let index = 0; index < fields.length; index += 2) length += fields[index];
  const record = Buffer.allocUnsafe(length);
  let offset = 0;
  for (let index = 0; index < fields.length; index += 2) {
    const [width, value] = [fields[index], fields[index + 1]];
    offset =
      width === 8 ? record.writeBigUInt64LE(BigInt(value), offset) : record.writeUIntLE(value, offset, width);
  }
  return record;
}

function toDosTime(date: Date): number {
  const day = ((date.getFullYear() - 1980) << 9) | ((date.getMonth() + 1) << 5) | date.getDate();
  return day * 2 ** 16 + ((date.getHours() << 11) | (date.getMinutes() << 5) | (date.getSeconds() >> 1));
}

export class StoredZipWriter {
  readonly #dosTime = toDosTime(new Date());
  /** Grows by doubling. A buffer for each entry would slow the garbage collector. */
  #centralDirectory = Buffer.alloc(0);
  #centralLength = 0;
  #entryCount = 0;
  #offset = 0;

  /** Returns the header that must precede the entry's `size` bytes. `size` must be below 4 GiB. */
  addEntry(name: string, size: number, crc32: number): Buffer {
    const [nameLength, offset] = [Buffer.byteLength(name), this.#offset];
    const header = Buffer.allocUnsafe(LOCAL_HEADER_BYTES + nameLength);
    header.writeUInt32LE(SIGNATURES.localHeader, 0);
    header.writeUInt16LE(ZIP64_VERSION, 4);
    header.writeUInt16LE(UTF8_FLAG, 6);
    header.writeUInt16LE(METHOD_STORED, 8);
    header.writeUInt32LE(this.#dosTime, 10);
    header.writeUInt32LE(crc32, 14);
    header.writeUInt32LE(size, 18);
    header.writeUInt32LE(size, 22);
    header.writeUInt16LE(nameLength, 26);
    header.writeUInt16LE(0, 28);
    header.write(name, LOCAL_HEADER_BYTES);

    const extra = offset >= MAX_32 ? encodeRecord([2, 1, 2, 8, 8, offset]) : undefined;
    const start = this.#extendCentralDirectory(CENTRAL_HEADER_BYTES + nameLength + (extra?.length ?? 0));
    const central = this.#centralDirectory;
    central.writeUInt32LE(SIGNATURES.centralHeader, start);
    central.writeUInt16LE(MADE_ON_UNIX, start + 4);
    // The fields from the version to the name's length are the same in both headers.
    header.copy(central, start + 6, 4, 28);
    central.writeUInt16LE(extra?.length ?? 0, start + 30);
    central.writeUInt16LE(REGULAR_FILE_MODE, start + 40);
    central.writeUInt32LE(Math.min(offset, MAX_32), start + 42);
    header.copy(central, start + CENTRAL_HEADER_BYTES, LOCAL_HEADER_BYTES);
    extra?.copy(central, start + CENTRAL_HEADER_BYTES + nameLength);
    this.#entryCount++;
    this.#offset += header.length + size;
    return header;
  }

  /** Appends `length` zero bytes, and returns their offset. */
  #extendCentralDirectory(length: number): number {
    const start = this.#centralLength;
    this.#centralLength += length;
    if (this.#centralLength > this.#centralDirectory.length)
      this.#centralDirectory = Buffer.concat([this.#centralDirectory], 2 * this.#centralLength);
    return start;
  }

  /** Returns the central directory and the end records. */
  finish(): Buffer {
    const [count, start, size] = [this.#entryCount, this.#offset, this.#centralLength];
    // prettier-ignore
    const zip64End = [
      4, SIGNATURES.zip64End, 8, 44, 2, MADE_ON_UNIX, 2, ZIP64_VERSION, 4, 0, 4, 0, 8, count, 8, count, 8, size, 8, start,
      4, SIGNATURES.zip64Locator, 4, 0, 8, start + size, 4, 1,
    ];
    const shortCount = Math.min(count, MAX_16);
    // prettier-ignore
    const end = [4, SIGNATURES.end, 4, 0, 2, shortCount, 2, shortCount, 4, Math.min(size, MAX_32), 4, Math.min(start, MAX_32), 2, 0];
    const needsZip64 = count >= MAX_16 || start + size >= MAX_32;
    return Buffer.concat([
      this.#centralDirectory.subarray(0, size),
      encodeRecord([...(needsZip64 ? zip64End : []), ...end]),
    ]);
  }
}
