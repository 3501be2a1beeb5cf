/** How the samples of one TIFF page are stored. A block is a strip or a tile. */
import { cutShort, damaged, unsupportedVariant } from '../../base/failures.js';
import { TAG, type TiffDirectory } from './directory.js';

export const PHOTOMETRIC = {
  whiteIsZero: 0,
  blackIsZero: 1,
  rgb: 2,
  palette: 3,
  mask: 4,
  cmyk: 5,
  ycbcr: 6,
  cieLab: 8,
  logLuv: 32845,
} as const;

export const SAMPLE_FORMAT = { unsigned: 1, signed: 2, float: 3, undefined: 4 } as const;

export const COMPRESSION = {
  none: 1,
  ccittRle: 2,
  ccittGroup3: 3,
  ccittGroup4: 4,
  lzw: 5,
  oldJpeg: 6,
  jpeg: 7,
  deflate: 8,
  packBits: 32773,
  oldDeflate: 32946,
  aperioJpeg2000Ycbcr: 33003,
  bioFormatsJpeg2000Lossy: 33004,
  aperioJpeg2000Rgb: 33005,
  jpeg2000: 34712,
  lerc: 34887,
  lzma: 34925,
  png: 34933,
  zstd: 50000,
  webp: 50001,
} as const;

const COLOUR_COUNTS: Record<number, 1 | 3 | 4 | undefined> = {
  [PHOTOMETRIC.whiteIsZero]: 1,
  [PHOTOMETRIC.blackIsZero]: 1,
  [PHOTOMETRIC.rgb]: 3,
  [PHOTOMETRIC.palette]: 1,
  [PHOTOMETRIC.mask]: 1,
  [PHOTOMETRIC.cmyk]: 4,
  [PHOTOMETRIC.ycbcr]: 3,
  [PHOTOMETRIC.cieLab]: 3,
  [PHOTOMETRIC.logLuv]: 3,
};

const PHOTOMETRIC_NAMES: Record<number, string | undefined> = {
  9: 'ICC L*a*b*',
  10: 'ITU L*a*b*',
  32803: 'a colour filter array',
  32844: 'LogL',
  34892: 'linear camera raw',
};

const [ASSOCIATED_ALPHA, UNASSOCIATED_ALPHA] = [1, 2];

export interface TiffLayout {
  readonly directory: TiffDirectory;
  /** As stored, before the orientation is applied. */
  readonly width: number;
  readonly height: number;
  readonly bitDepth: number;
  readonly sampleFormat: number;
  readonly photometric: number;
  readonly compression: number;
  readonly channelCount: number;
  readonly colourCount: 1 | 3 | 4;
  readonly alphaChannel?: number;
  readonly isPremultiplied: boolean;
  readonly isTiled: boolean;
  /** Whether each channel has its own blocks. */
  readonly isPlanar: boolean;
  /** Channels in one block: 1 if planar. */
  readonly blockChannelCount: number;
  readonly blockWidth: number;
  readonly blockHeight: number;
  readonly blockOffsets: readonly number[];
  /** Empty if the writer omitted the tag. 0 marks a sparse block, which has no data. */
  readonly blockByteCounts: readonly number[];
  /** GDAL's value for pixels without data. It may be NaN. */
  readonly noData?: number;
}

export function readLayout(directory: TiffDirectory): TiffLayout {
  const width = directory.getNumber(TAG.imageWidth, 0);
  const height = directory.getNumber(TAG.imageLength, 0);
  const channelCount = directory.getNumber(TAG.samplesPerPixel, 1);
  const isTiled = directory.hasTag(TAG.tileWidth);
  const blockWidth = directory.getNumber(TAG.tileWidth, width);
  const blockHeight = isTiled
    ? directory.getNumber(TAG.tileLength, 0)
    : Math.min(height, directory.getNumber(TAG.rowsPerStrip, 0) || height);
  // Some writers store the offsets of tiles under the strip tags.
  const [blockOffsets, blockByteCounts] = (
    directory.hasTag(TAG.tileOffsets)
      ? [TAG.tileOffsets, TAG.tileByteCounts]
      : [TAG.stripOffsets, TAG.stripByteCounts]
  ).map((tag) => directory.getNumbers(tag));
  if (width * height * blockWidth * blockHeight * channelCount === 0)
    throw damaged('its TIFF directory gives a size of 0');
  if (channelCount > 0xffff) throw damaged(`its TIFF directory gives ${channelCount} samples per pixel`);
  // A single strip's byte count is often overstated. Missing rows are then detected during decoding.
  const hasReliableCounts = isTiled || blockOffsets.length > 1;
  const exceedsFile = (count: number, index: number): boolean =>
    count > 0 && blockOffsets[index] + count > directory.file.length;
  if (hasReliableCounts && blockByteCounts.some(exceedsFile)) throw cutShort();

  const isPlanar = channelCount > 1 && directory.getNumber(TAG.planarConfiguration, 1) === 2;
  const noData = directory.getText(TAG.gdalNoData);
  return {
    directory,
    width,
    height,
    compression: directory.getNumber(TAG.compression, COMPRESSION.none),
    ...readSampleType(directory),
    ...readChannels(directory, channelCount),
    channelCount,
    isTiled,
    isPlanar,
    blockChannelCount: isPlanar ? 1 : channelCount,
    blockWidth,
    blockHeight,
    blockOffsets,
    blockByteCounts,
    noData: noData ? Number.parseFloat(noData) : undefined,
  };
}

function readSampleType(directory: TiffDirectory): Pick<TiffLayout, 'bitDepth' | 'sampleFormat'> {
  const depths = directory
    .getNumbers(TAG.bitsPerSample)
    .slice(0, directory.getNumber(TAG.samplesPerPixel, 1));
  const bitDepth = depths.at(0) ?? 1;
  if (depths.some((depth) => depth !== bitDepth))
    throw unsupportedVariant(`a TIFF whose channels differ in bit depth (${depths.slice(0, 8).join(', ')})`);
  const format = directory.getNumber(TAG.sampleFormat, SAMPLE_FORMAT.unsigned);
  return { bitDepth, sampleFormat: format === SAMPLE_FORMAT.undefined ? SAMPLE_FORMAT.unsigned : format };
}

function readChannels(
  directory: TiffDirectory,
  channelCount: number,
): Pick<TiffLayout, 'photometric' | 'colourCount' | 'alphaChannel' | 'isPremultiplied'> {
  const defaultPhotometric = channelCount >= 3 ? PHOTOMETRIC.rgb : PHOTOMETRIC.blackIsZero;
  let photometric = directory.getNumber(TAG.photometric, defaultPhotometric);
  let colourCount = COLOUR_COUNTS[photometric];
  if (!colourCount) {
    const name = PHOTOMETRIC_NAMES[photometric] ?? 'unknown';
    throw unsupportedVariant(`a TIFF with photometric interpretation ${photometric} (${name})`);
  }
  if (photometric === PHOTOMETRIC.cmyk && (channelCount < 4 || directory.getNumber(TAG.inkSet, 1) !== 1))
    throw unsupportedVariant('a TIFF whose inks are not CMYK');
  // The first channel of L*a*b* and YCbCr is lightness, and may be stored alone.
  if (channelCount < colourCount) [photometric, colourCount] = [PHOTOMETRIC.blackIsZero, 1];

  const extraSamples = directory.getNumbers(TAG.extraSamples).slice(0, channelCount - colourCount);
  // Old writers omit ExtraSamples for a single alpha channel.
  if (extraSamples.length === 0 && channelCount === colourCount + 1) extraSamples.push(UNASSOCIATED_ALPHA);
  const alphaIndex = extraSamples.findIndex(
    (kind) => kind === ASSOCIATED_ALPHA || kind === UNASSOCIATED_ALPHA,
  );
  return {
    photometric,
    colourCount,
    // ExtraSamples describes the last channels.
    alphaChannel: alphaIndex < 0 ? undefined : channelCount - extraSamples.length + alphaIndex,
    isPremultiplied: extraSamples[alphaIndex] === ASSOCIATED_ALPHA,
  };
}

/** Bytes in one row of a block. Rows are padded to whole bytes. */
export function getRowByteLength({ blockWidth, blockChannelCount, bitDepth }: TiffLayout): number {
  return Math.ceil((blockWidth * blockChannelCount * bitDepth) / 8);
}
