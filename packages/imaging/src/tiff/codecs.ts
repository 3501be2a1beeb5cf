/** Decoders of TIFF blocks, by compression scheme. */
import { constants, inflateSync, zstdDecompressSync } from 'node:zlib';
import sharp, { type Sharp } from 'sharp';
import { cutShort, damaged, unsupportedVariant } from '../base/failures.js';
import { decodeCodestream } from '../formats/jpeg2000-codestream.js';
import { buildTiff, type TiffFields } from '../formats/tiff-structure/container.js';
import { TAG } from '../formats/tiff-structure/directory.js';
import {
  COMPRESSION,
  getRowByteLength,
  PHOTOMETRIC,
  type TiffLayout,
} from '../formats/tiff-structure/layout.js';
import { getSampleArrayType, type SampleArray, unpackSamples } from './unpack.js';

export interface EncodedBlock {
  readonly bytes: Buffer;
  readonly rowCount: number;
}

/** Returns the interleaved samples of each block. Only the last block may be shorter than `blockHeight`. */
type Codec = (blocks: readonly EncodedBlock[], layout: TiffLayout) => Promise<SampleArray[]>;
type BlockDecoder<Result> = (block: EncodedBlock, layout: TiffLayout) => Result | Promise<Result>;

const LIBTIFF_OPTIONS = { limitInputPixels: false, unlimited: true, failOn: 'error' } as const;

function decodeEach(decode: BlockDecoder<SampleArray>): Codec {
  return async (blocks, layout) => {
    const results: SampleArray[] = [];
    for (const block of blocks) results.push(await decode(block, layout));
    return results;
  };
}

/** For a scheme that compresses bytes, whatever they represent. */
function decompressEach(decompress: BlockDecoder<Uint8Array>): Codec {
  return decodeEach(async (block, layout) => {
    const byteLength = block.rowCount * getRowByteLength(layout);
    const bytes = await decompress(block, layout);
    if (bytes.length < byteLength) throw cutShort();
    return unpackSamples(bytes.subarray(0, byteLength), layout);
  });
}

/** Bounds the output by the size of a full block: some writers pad the last strip to that size. */
function getOutputLimit(layout: TiffLayout): { maxOutputLength: number } {
  return { maxOutputLength: 2 * layout.blockHeight * getRowByteLength(layout) + 2 ** 16 };
}

const inflateBlock: BlockDecoder<Buffer> = ({ bytes }, layout) =>
  inflateSync(bytes, { ...getOutputLimit(layout), finishFlush: constants.Z_SYNC_FLUSH });

const decompressZstdBlock: BlockDecoder<Buffer> = ({ bytes }, layout) =>
  zstdDecompressSync(bytes, getOutputLimit(layout));

const decompressXzBlock: BlockDecoder<Buffer> = async ({ bytes }, layout) => {
  const { xz } = await import('@napi-rs/lzma');
  const chunks: Buffer[] = [];
  let byteLength = 0;
  for await (const chunk of xz.decompressStream(new Blob([new Uint8Array(bytes)]).stream())) {
    chunks.push(chunk);
    byteLength += chunk.length;
    if (byteLength > getOutputLimit(layout).maxOutputLength) throw damaged('an LZMA block is too long');
  }
  return Buffer.concat(chunks);
};

/** Has libtiff decode the blocks in one call, as the strips of an image with these `fields`. */
async function decodeAsStrips(
  blocks: readonly EncodedBlock[],
  { blockHeight, compression }: TiffLayout,
  fields: TiffFields,
): Promise<Buffer[]> {
  const rowCount = blocks.reduce((sum, block) => sum + block.rowCount, 0);
  const file = buildTiff(
    {
      [TAG.imageLength]: rowCount,
      [TAG.compression]: compression,
      [TAG.photometric]: PHOTOMETRIC.blackIsZero,
      [TAG.rowsPerStrip]: blockHeight,
      ...fields,
    },
    blocks.map(({ bytes }) => bytes),
  );
  const rows = await readUnconvertedSamples(sharp(file, LIBTIFF_OPTIONS));
  const blockLength = (rows.length / rowCount) * blockHeight;
  return blocks.map((_, index) => rows.subarray(index * blockLength, (index + 1) * blockLength));
}

/** The stored channels of an image, without conversion to sRGB. */
async function readUnconvertedSamples(image: Sharp): Promise<Buffer> {
  const { space, depth } = await image.metadata();
  const output = image.pipelineColourspace(space).toColourspace(space);
  return output.raw({ depth: depth === 'ushort' ? 'ushort' : 'uchar' }).toBuffer();
}

/** LZW and PackBits compress bytes, so each row is presented to libtiff as 8-bit grey pixels. */
const decompressWithLibtiff: Codec = async (blocks, layout) => {
  const fields = { [TAG.imageWidth]: getRowByteLength(layout), [TAG.bitsPerSample]: 8 };
  return (await decodeAsStrips(blocks, layout, fields)).map((bytes) => unpackSamples(bytes, layout));
};

const decodeCcitt: Codec = async (blocks, layout) => {
  const results = await decodeAsStrips(blocks, layout, {
    [TAG.imageWidth]: layout.blockWidth,
    [TAG.bitsPerSample]: 1,
    [TAG.t4Options]: layout.directory.getNumbers(TAG.t4Options).at(0),
  });
  // libvips expands a set bit to 255.
  return results.map((levels) => levels.map((level) => level & 1));
};

const decodeJpeg: Codec = (blocks, layout) => {
  const { blockWidth, blockChannelCount, photometric, directory } = layout;
  if (blockChannelCount > 4)
    throw unsupportedVariant(`a JPEG-compressed TIFF of ${blockChannelCount} channels`);
  const isYcbcr = blockChannelCount === 3 && photometric === PHOTOMETRIC.ycbcr;
  const subsampling = directory.getNumbers(TAG.ycbcrSubsampling);
  const untransformed = blockChannelCount >= 3 ? PHOTOMETRIC.rgb : PHOTOMETRIC.blackIsZero;
  return decodeAsStrips(blocks, layout, {
    [TAG.imageWidth]: blockWidth,
    [TAG.bitsPerSample]: 8,
    [TAG.photometric]: isYcbcr ? photometric : untransformed,
    [TAG.samplesPerPixel]: blockChannelCount,
    [TAG.extraSamples]: blockChannelCount % 2 === 0 ? 2 : undefined,
    [TAG.jpegTables]: directory.getBytes(TAG.jpegTables),
    [TAG.ycbcrSubsampling]: isYcbcr && subsampling.length === 2 ? subsampling : undefined,
  });
};

/** Each block is a complete PNG or WebP file. */
const decodeEmbeddedFile = decodeEach(async ({ bytes }, layout) => {
  const image = sharp(bytes, { limitInputPixels: layout.blockWidth * layout.blockHeight, ignoreIcc: true });
  // WebP omits an alpha channel that is opaque throughout.
  const samples = await readUnconvertedSamples(layout.blockChannelCount === 4 ? image.ensureAlpha() : image);
  return new (getSampleArrayType(layout))(new Uint8Array(samples).buffer);
});

const decodeJpeg2000 = decodeEach(async ({ bytes }, { photometric, compression }) => {
  const isYcbcr = photometric === PHOTOMETRIC.ycbcr || compression === COMPRESSION.aperioJpeg2000Ycbcr;
  return (await decodeCodestream(bytes, isYcbcr)).data;
});

let lercModule: Promise<typeof import('lerc')> | undefined;

const decodeLerc = decodeEach(async (block, layout) => {
  const lerc = await (lercModule ??= import('lerc').then((module) => module.load().then(() => module)));
  // The second parameter names an additional compression: none, Deflate or Zstandard.
  const outerCompression = layout.directory.getNumbers(TAG.lercParameters).at(1) ?? 0;
  const decompress = [undefined, inflateBlock, decompressZstdBlock].at(outerCompression);
  const blob = (await decompress?.(block, layout)) ?? block.bytes;
  const { pixels, mask } = lerc.decode(new Uint8Array(blob), { returnInterleaved: true });
  const { buffer, byteOffset, byteLength } = pixels[0];
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  // libtiff swaps the bytes before LERC encodes them, so the decoded bytes have the file's byte order.
  const samples = unpackSamples(bytes, layout);
  const { blockChannelCount: channelCount, alphaChannel } = layout;
  // The mask stands for NaN in floats, and for a binary alpha channel that the blob then omits.
  if (samples.length === layout.blockWidth * block.rowCount * (channelCount - 1) && alphaChannel) {
    return new Uint8Array(layout.blockWidth * block.rowCount * channelCount).map((_, index) => {
      const pixel = Math.floor(index / channelCount);
      return index % channelCount === alphaChannel ? 255 * (mask?.[pixel] ?? 1) : samples[index - pixel];
    });
  }
  mask?.forEach(
    (isValid, pixel) => isValid || samples.fill(NaN, pixel * channelCount, (pixel + 1) * channelCount),
  );
  return samples;
});

const CODECS: Record<number, Codec | undefined> = {
  [COMPRESSION.none]: decompressEach(({ bytes }) => bytes),
  [COMPRESSION.ccittRle]: decodeCcitt,
  [COMPRESSION.ccittGroup3]: decodeCcitt,
  [COMPRESSION.ccittGroup4]: decodeCcitt,
  [COMPRESSION.lzw]: decompressWithLibtiff,
  [COMPRESSION.packBits]: decompressWithLibtiff,
  [COMPRESSION.jpeg]: decodeJpeg,
  [COMPRESSION.deflate]: decompressEach(inflateBlock),
  [COMPRESSION.oldDeflate]: decompressEach(inflateBlock),
  [COMPRESSION.zstd]: decompressEach(decompressZstdBlock),
  [COMPRESSION.lzma]: decompressEach(decompressXzBlock),
  [COMPRESSION.lerc]: decodeLerc,
  [COMPRESSION.png]: decodeEmbeddedFile,
  [COMPRESSION.webp]: decodeEmbeddedFile,
  [COMPRESSION.jpeg2000]: decodeJpeg2000,
  [COMPRESSION.aperioJpeg2000Ycbcr]: decodeJpeg2000,
  [COMPRESSION.aperioJpeg2000Rgb]: decodeJpeg2000,
  [COMPRESSION.bioFormatsJpeg2000Lossy]: decodeJpeg2000,
};

const UNSUPPORTED_NAMES: Record<number, string | undefined> = {
  6: 'old-style JPEG',
  22610: 'JPEG XR',
  32766: 'NeXT',
  32809: 'ThunderScan',
  32909: 'PixarLog',
  34661: 'JBIG',
  34676: 'SGI LogLuv',
  34677: 'SGI LogLuv',
  34934: 'JPEG XR',
  50002: 'JPEG XL',
  52546: 'JPEG XL',
};

/** Whether the codec returns full-resolution RGB for YCbCr blocks. */
export function convertsYcbcr({ compression, isPlanar }: TiffLayout): boolean {
  return !isPlanar && (CODECS[compression] === decodeJpeg || CODECS[compression] === decodeJpeg2000);
}

export function getCodec({ compression }: TiffLayout): Codec {
  const codec = CODECS[compression];
  if (codec) return codec;
  throw unsupportedVariant(
    `a TIFF with compression ${compression} (${UNSUPPORTED_NAMES[compression] ?? 'unknown'})`,
  );
}
