/** A camera raw file, read by the largest preview that the camera embedded. The sensor data is not decoded. */
import { invalidImage } from '../base/failures.js';
import type { Encoded } from '../formats/encoded.js';
import { parseJpegHeader } from '../formats/jpeg-header.js';
import { listDirectories, TAG, TiffDirectory } from '../formats/tiff-structure/directory.js';
import { PHOTOMETRIC, readLayout } from '../formats/tiff-structure/layout.js';
import { openWithSharp } from '../formats/vips.js';
import { openPage } from './page.js';

const RAW_PHOTOMETRICS = [32803, 34892];
/** The sensor data of Sony, Epson, Samsung, Nikon and Pentax. */
const RAW_COMPRESSIONS = [32767, 32769, 32770, 32772, 34713, 65535];
const START_OF_JPEG = Buffer.of(0xff, 0xd8, 0xff);
const END_OF_JPEG = Buffer.of(0xff, 0xd9);
/** Baseline, extended and progressive. Sensor data uses the lossless process. */
const PREVIEW_FRAME_MARKERS = [0xc0, 0xc1, 0xc2];
const MAX_SUB_DIRECTORIES = 16;
/** Bounds the work on a file that repeats the start marker. */
const MAX_JPEG_CANDIDATES = 4096;
const MAX_JPEG_HEADER_BYTES = 2 ** 19;

function isSensorData(directory: TiffDirectory): boolean {
  return (
    RAW_PHOTOMETRICS.includes(directory.getNumber(TAG.photometric, 0)) ||
    RAW_COMPRESSIONS.includes(directory.getNumber(TAG.compression, 0))
  );
}

/** `directory` and its SubIFDs, without those that are damaged. */
function listWithSubDirectories(directory: TiffDirectory): TiffDirectory[] {
  const directories = [directory];
  try {
    for (const offset of directory.getNumbers(TAG.subIfds).slice(0, MAX_SUB_DIRECTORIES))
      directories.push(new TiffDirectory(directory.file, offset));
  } catch {
    // The image in `directory` may still be intact.
  }
  return directories;
}

/** Whether a file that starts as a TIFF is a DNG, NEF, ARW or another raw file. */
export function isCameraRaw(first: TiffDirectory): boolean {
  return (
    (first.hasTag(TAG.make) || first.hasTag(TAG.dngVersion)) &&
    listWithSubDirectories(first).some(isSensorData)
  );
}

/**
 * The largest complete JPEG in `file`. Makers list previews in private structures, so they are found by their start
 * marker. `excludedOffsets` are the tiles of sensor data, which a lossy DNG stores as ordinary JPEGs.
 */
function findLargestJpeg(
  file: Buffer,
  excludedOffsets: ReadonlySet<number>,
): { bytes: Buffer; pixelCount: number } | undefined {
  let largest: { bytes: Buffer; pixelCount: number } | undefined;
  for (let start = 0, count = 0; count < MAX_JPEG_CANDIDATES;) {
    start = file.indexOf(START_OF_JPEG, start + 1);
    if (start < 0) break;
    if (excludedOffsets.has(start)) continue;
    count++;
    const header = parseJpegHeader(file.subarray(start, start + MAX_JPEG_HEADER_BYTES));
    const { frameMarker = 0, bitDepth, width = 0, height = 0, scanOffset } = header;
    if (!PREVIEW_FRAME_MARKERS.includes(frameMarker) || bitDepth !== 8 || !scanOffset) continue;
    const end = file.indexOf(END_OF_JPEG, start + scanOffset);
    if (end < 0) break;
    if (width * height > (largest?.pixelCount ?? 0))
      largest = { bytes: file.subarray(start, end + END_OF_JPEG.length), pixelCount: width * height };
    start = end;
  }
  return largest;
}

/** The TIFF structure with the camera's tags: the file itself, or the CMT1 box of a CR3. RAF and CRW have none. */
function findMetadata(file: Buffer): Buffer | undefined {
  if (/^(II(?!.{4}HEAP)|MM)/s.test(file.toString('latin1', 0, 10))) return file;
  const boxOffset = file.toString('latin1', 4, 8) === 'ftyp' ? file.indexOf('CMT1') : -1;
  return boxOffset < 0 ? undefined : file.subarray(boxOffset + 4);
}

/** Inserts an Exif segment that holds only `orientation`. libvips reads the first Exif segment of a file. */
function setJpegOrientation(jpeg: Buffer, orientation: number): Buffer {
  const segment = Buffer.from(
    'ffe10022457869660000' + '4d4d002a00000008' + '0001011200030000000100000000' + '00000000',
    'hex',
  );
  segment.writeUInt16BE(orientation & 0xffff, 28);
  return Buffer.concat([jpeg.subarray(0, 2), segment, jpeg.subarray(2)]);
}

export async function openCameraRaw(file: Buffer): Promise<Encoded> {
  const metadata = findMetadata(file);
  const chain = metadata ? listDirectories(metadata, MAX_SUB_DIRECTORIES).directories : [];
  const orientation = chain.at(0)?.getNumber(TAG.orientation, 0);
  const directories = metadata === file ? chain.flatMap(listWithSubDirectories) : [];
  const previews = directories.filter(
    (directory) =>
      directory.getNumber(TAG.bitsPerSample, 0) === 8 &&
      [PHOTOMETRIC.rgb, PHOTOMETRIC.ycbcr as number].includes(directory.getNumber(TAG.photometric, 0)),
  );
  // A DNG also stores masks and depth maps, which are told from previews by their subfile type.
  const excludedOffsets = directories
    .filter((directory) => isSensorData(directory) || directory.getNumber(TAG.newSubfileType, 0) & 0b11100)
    .flatMap((directory) => [TAG.tileOffsets, TAG.stripOffsets].flatMap((tag) => directory.getNumbers(tag)));
  const jpeg = findLargestJpeg(file, new Set(excludedOffsets));
  const countPixels = (directory: TiffDirectory): number =>
    directory.getNumber(TAG.imageWidth, 0) * directory.getNumber(TAG.imageLength, 0);
  const bitmap = previews.sort((a, b) => countPixels(b) - countPixels(a)).at(0);
  if (bitmap && countPixels(bitmap) > (jpeg?.pixelCount ?? 0))
    return { ...openPage([readLayout(bitmap)], orientation), format: 'raw', exif: metadata };
  if (!jpeg)
    throw invalidImage(
      'This camera raw file has no preview, or is cut short. Kolmo does not develop sensor data: export a JPEG.',
    );
  const preview = await openWithSharp(
    orientation ? setJpegOrientation(jpeg.bytes, orientation) : jpeg.bytes,
    'jpeg',
  );
  // RW2 has a TIFF header of its own, and complete Exif data in the preview.
  const exif = /^(II\*|MM\0\*)/.test(metadata?.toString('latin1', 0, 4) ?? '')
    ? metadata
    : (await openWithSharp(jpeg.bytes, 'jpeg')).exif;
  return { ...preview, format: 'raw', exif };
}
