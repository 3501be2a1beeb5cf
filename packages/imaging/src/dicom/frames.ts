/** Decodes one frame to stored values, under each transfer syntax (PS3.5, sections 8 and 10). */
import { createRequire } from 'node:module';
import { endianness } from 'node:os';
import dicomParser from 'dicom-parser';
import sharp from 'sharp';
import { cutShort, damaged, unsupportedVariant } from '../base/failures.js';
import { parseJpegHeader } from '../formats/jpeg-header.js';
import { decodeCodestream, readCodestreamHeader } from '../formats/jpeg2000-codestream.js';
import { decodeWithWasm } from '../formats/wasm-codec.js';
import { type DicomHeader, getElementBytes, SYNTAX } from './header.js';

export type StoredValues =
  Uint8Array | Int8Array | Uint16Array | Int16Array | Uint32Array | Float32Array | Float64Array;

export interface Frame {
  /** Bit patterns: the sign is not applied, and bits above `bitDepth` may hold anything. */
  readonly data: StoredValues;
  readonly isPlanar?: boolean;
  /** Set if the codec has converted the colours to RGB. */
  readonly isRgb?: boolean;
  /** Set if the codec's precision replaces Bits Stored. */
  readonly bitDepth?: number;
}

type Codec = (bytes: Buffer, header: DicomHeader) => Frame | Promise<Frame>;

/** Copies `bytes` into an array of the header's sample type. */
function toStoredValues(
  bytes: Buffer,
  { bitsAllocated, isFloat }: DicomHeader,
  isBigEndian: boolean,
): StoredValues {
  const { buffer } = new Uint8Array(bytes);
  if (bitsAllocated === 8) return new Uint8Array(buffer);
  if (isBigEndian !== (endianness() === 'BE')) Buffer.from(buffer)[`swap${bitsAllocated as 16 | 32 | 64}`]();
  if (isFloat) return bitsAllocated === 32 ? new Float32Array(buffer) : new Float64Array(buffer);
  return bitsAllocated === 16 ? new Uint16Array(buffer) : new Uint32Array(buffer);
}

function readNativeFrame(header: DicomHeader, frameIndex: number): Frame {
  const { dataSet, pixelData, width, height, samplesPerPixel, bitsAllocated } = header;
  const bytes = getElementBytes(dataSet, pixelData);
  const fullCount = width * height * samplesPerPixel;
  // Some writers keep the name YBR_FULL_422 after they decompress a JPEG to full resolution.
  const isSubsampled =
    header.photometric === 'YBR_FULL_422' && 8 * bytes.length < header.frameCount * fullCount * bitsAllocated;
  const sampleCount = isSubsampled ? 2 * width * height : fullCount;
  const [start, end] = [frameIndex, frameIndex + 1].map((index) => index * sampleCount * bitsAllocated);
  if (end > 8 * bytes.length) throw cutShort();
  // Single bits are packed from the least significant on, with no padding between frames.
  if (bitsAllocated === 1) {
    const getBit = (bit: number): number => (bytes[Math.floor(bit / 8)] >> (bit % 8)) & 1;
    return { data: new Uint8Array(sampleCount).map((_, index) => getBit(start + index)) };
  }
  const isBigEndian = header.transferSyntax === SYNTAX.bigEndian;
  let data = toStoredValues(bytes.subarray(start / 8, end / 8), header, isBigEndian);
  // In big-endian words, each pair of 8-bit samples is swapped.
  if (isBigEndian && bitsAllocated === 8 && pixelData.vr === 'OW')
    data = data.map((_, index) => bytes[(start / 8 + index) ^ 1]);
  if (!isSubsampled) return { data, isPlanar: dataSet.uint16('x00280006') === 1 };
  // Each two pixels are stored as Y, Y, Cb, Cr.
  const expanded = new (data.constructor as Uint8ArrayConstructor)(fullCount);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const group = 4 * (pixel >> 1);
    expanded[3 * pixel] = data[group + (pixel & 1)];
    expanded[3 * pixel + 1] = data[group + 2];
    expanded[3 * pixel + 2] = data[group + 3];
  }
  return { data: expanded };
}

/** PS3.5, annex G: one PackBits segment for each byte of each sample, the most significant first. */
const decodeRle: Codec = (bytes, header) => {
  const segmentCount = (header.samplesPerPixel * header.bitsAllocated) / 8;
  if (bytes.readUInt32LE(0) !== segmentCount)
    throw damaged('its RLE header has the wrong number of segments');
  const output = Buffer.alloc(header.width * header.height * segmentCount);
  for (let segment = 0; segment < segmentCount; segment++) {
    let source = bytes.readUInt32LE(4 + 4 * segment);
    const end = segment + 1 < segmentCount ? bytes.readUInt32LE(8 + 4 * segment) : bytes.length;
    for (let target = segment; target < output.length;) {
      if (source + 1 >= Math.min(end, bytes.length)) throw cutShort();
      const control = bytes.readInt8(source++);
      if (control === -128) continue;
      for (let count = Math.abs(control); count >= 0; count--, target += segmentCount)
        output[target] = bytes[control < 0 ? source : source++];
      if (control < 0) source++;
    }
  }
  return { data: toStoredValues(output, header, true) };
};

function checkFrameSize(
  header: DicomHeader,
  size: { width?: number; height?: number; componentCount?: number },
): void {
  const { width, height, samplesPerPixel } = header;
  if (size.width !== width || size.height !== height || size.componentCount !== samplesPerPixel)
    throw damaged('a compressed frame does not have the size that its DICOM header gives');
}

interface LosslessJpegModule {
  Decoder: new () => {
    decode(buffer: ArrayBuffer, offset: number, length: number): Uint8Array | Uint16Array;
  };
}

/** An Adobe segment with transform 0, without which libjpeg takes three components for YCbCr. */
const UNTRANSFORMED_MARKER = Buffer.from('ffee000e41646f626500640000000000', 'hex');
const [LOSSLESS_FRAME, JPEG_LS_FRAME] = [0xc3, 0xf7];

/** Writers mislabel the JPEG processes, so the frame's own header chooses the decoder. */
const decodeJpeg: Codec = async (bytes, header) => {
  const jpegHeader = parseJpegHeader(bytes);
  checkFrameSize(header, jpegHeader);
  if (!bytes.includes(Buffer.of(0xff, 0xd9), jpegHeader.scanOffset)) throw cutShort();
  const { frameMarker, bitDepth = 8, hasAdobeMarker } = jpegHeader;
  if (frameMarker === JPEG_LS_FRAME) return decodeWithWasm('JPEG-LS', bytes, bitDepth);
  if (frameMarker === LOSSLESS_FRAME) {
    const { Decoder } = createRequire(import.meta.url)('jpeg-lossless-decoder-js') as LosslessJpegModule;
    return { data: new Decoder().decode(new Uint8Array(bytes).buffer, 0, bytes.length) };
  }
  if (bitDepth > 8) {
    if (header.samplesPerPixel > 1) throw unsupportedVariant('DICOM with 12-bit colour JPEG');
    return decodeWithWasm('12-bit JPEG', bytes, bitDepth);
  }
  const isUnmarkedRgb = header.photometric === 'RGB' && !hasAdobeMarker;
  const jpeg = isUnmarkedRgb
    ? Buffer.concat([bytes.subarray(0, 2), UNTRANSFORMED_MARKER, bytes.subarray(2)])
    : bytes;
  const data = await sharp(jpeg, { failOn: 'truncated', limitInputPixels: false, ignoreIcc: true })
    .toColourspace(header.samplesPerPixel === 1 ? 'b-w' : 'srgb')
    .raw()
    .toBuffer();
  return { data, isRgb: true };
};

const decodeJpeg2000: Codec = async (bytes, header) => {
  checkFrameSize(header, readCodestreamHeader(bytes));
  const { data, bitDepth } = await decodeCodestream(bytes, header.photometric.startsWith('YBR_FULL'));
  return { data, bitDepth, isRgb: true };
};

/** By the part of the transfer syntax UID that follows `1.2.840.10008.1.2.`. A string names an unsupported codec. */
const CODECS: [RegExp, Codec | string][] = [
  [/^5$/, decodeRle],
  [/^4\.(5[01357]|70|8[01])$/, decodeJpeg],
  [/^4\.(9[0-3]|20[1-3])$/, decodeJpeg2000],
  [/^4\.10\d(\.1)?$/, 'MPEG or HEVC video'],
  [/^4\.11[0-2]$/, 'JPEG XL frames'],
];

function getCodec(transferSyntax: string): Codec {
  const codec = CODECS.find(([pattern]) =>
    pattern.test(transferSyntax.replace(`${SYNTAX.implicit}.`, '')),
  )?.[1];
  if (typeof codec === 'function') return codec;
  const uid = /^[\d.]{1,64}$/.test(transferSyntax) ? transferSyntax : 'that is unknown';
  throw unsupportedVariant(`DICOM with ${codec ?? `the transfer syntax ${uid}`}`);
}

function readFragments({ dataSet, pixelData, frameCount }: DicomHeader, frameIndex: number): Uint8Array {
  const { fragments = [], basicOffsetTable = [] } = pixelData;
  if (frameCount === 1 || fragments.length === frameCount)
    return dicomParser.readEncapsulatedPixelDataFromFragments(
      dataSet,
      pixelData,
      frameIndex,
      fragments.length / frameCount,
    );
  if (basicOffsetTable.length === 0)
    pixelData.basicOffsetTable = dicomParser.createJPEGBasicOffsetTable(dataSet, pixelData);
  return dicomParser.readEncapsulatedImageFrame(dataSet, pixelData, frameIndex);
}

export async function decodeFrame(header: DicomHeader, frameIndex: number): Promise<Frame> {
  if (!header.pixelData.encapsulatedPixelData) return readNativeFrame(header, frameIndex);
  const codec = getCodec(header.transferSyntax);
  const { buffer, byteOffset, length } = readFragments(header, frameIndex);
  const frame = await codec(Buffer.from(buffer, byteOffset, length), header);
  if (frame.data.length !== header.width * header.height * header.samplesPerPixel)
    throw damaged('a compressed frame has the wrong number of samples');
  return frame;
}
