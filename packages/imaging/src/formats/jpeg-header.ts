/** The marker segments that precede a JPEG's first scan: ITU-T T.81, annex B. */
import { unsupportedVariant } from '../base/failures.js';

export interface JpegHeader {
  /** The start-of-frame marker, which names the coding process. */
  frameMarker?: number;
  bitDepth?: number;
  width?: number;
  height?: number;
  componentCount?: number;
  /** Offset of the first start-of-scan marker. */
  scanOffset?: number;
  hasAdobeMarker: boolean;
}

const [APP14, START_OF_SCAN] = [0xee, 0xda];
/** In the range of start-of-frame markers, these are DHT, JPG and DAC. */
const NON_FRAME_MARKERS = [0xc4, 0xc8, 0xcc];
const JPEG_LS_FRAME = 0xf7;
const SEGMENT_PREFIX_BYTES = 10;

/** `readBytes` returns fewer than `length` bytes at the end of the file. */
export function readJpegHeader(readBytes: (offset: number, length: number) => Buffer): JpegHeader {
  const header: JpegHeader = { hasAdobeMarker: false };
  for (let offset = 2; ;) {
    const segment = readBytes(offset, SEGMENT_PREFIX_BYTES);
    if (segment.length < SEGMENT_PREFIX_BYTES || segment[0] !== 0xff) return header;
    const marker = segment[1];
    if (marker === START_OF_SCAN) return { ...header, scanOffset: offset };
    if (marker === APP14 && segment.toString('latin1', 4, 9) === 'Adobe') header.hasAdobeMarker = true;
    if ((marker >> 4 === 0xc && !NON_FRAME_MARKERS.includes(marker)) || marker === JPEG_LS_FRAME)
      Object.assign(header, {
        frameMarker: marker,
        bitDepth: segment[4],
        height: segment.readUInt16BE(5),
        width: segment.readUInt16BE(7),
        componentCount: segment[9],
      });
    // Fill bytes of 0xff may precede a marker.
    offset += marker === 0xff ? 1 : 2 + segment.readUInt16BE(2);
  }
}

export function parseJpegHeader(bytes: Buffer): JpegHeader {
  return readJpegHeader((offset, length) => bytes.subarray(offset, offset + length));
}

/** Adobe's encoders store CMYK inverted, and write their marker. Without it, 0 is no ink. */
export function isPlainCmyk({ componentCount, hasAdobeMarker }: JpegHeader): boolean {
  return componentCount === 4 && !hasAdobeMarker;
}

/** Throws for a valid JPEG whose coding process libvips does not implement. */
export function checkJpegProcess(bytes: Buffer): void {
  const { frameMarker, bitDepth } = parseJpegHeader(bytes);
  if (frameMarker === undefined) return;
  if (frameMarker === JPEG_LS_FRAME) throw unsupportedVariant('JPEG-LS');
  if ((frameMarker & 3) === 3) throw unsupportedVariant('lossless JPEG');
  if (frameMarker & 4) throw unsupportedVariant('hierarchical JPEG');
  if (bitDepth === 12) throw unsupportedVariant('12-bit JPEG');
}
