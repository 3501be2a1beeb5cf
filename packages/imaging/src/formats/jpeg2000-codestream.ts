/** A JPEG 2000 codestream (ISO 15444-1, annex A), as JP2 files and TIFF blocks contain it. */
import { cutShort, damaged, unsupportedVariant } from '../base/failures.js';
import { checkSampleBytes } from '../base/limits.js';
import { convertYcbcrToRgb } from '../base/samples.js';
import { decodeWithWasm } from './wasm-codec.js';

/** A codestream starts with the SOC marker and the SIZ segment, and ends with the EOC marker. */
const START = Buffer.of(0xff, 0x4f, 0xff, 0x51);
const END = Buffer.of(0xff, 0xd9);
/** SIZ ends with three bytes per component: sign and depth, then the horizontal and vertical subsampling. */
const COMPONENTS_OFFSET = 42;
const SIGN_BIT = 0x80;
/** OpenJPEG takes these for YCbCr, and converts them to full-resolution RGB. */
const CHROMA_SUBSAMPLINGS = ['1x1,2x1,2x1', '1x1,2x2,2x2'];

export interface CodestreamHeader {
  /** Offset of the codestream in the file. */
  readonly offset: number;
  readonly width: number;
  readonly height: number;
  readonly componentCount: number;
  readonly bitDepth: number;
  readonly isSigned: boolean;
}

export interface DecodedCodestream extends CodestreamHeader {
  /** Interleaved components. */
  readonly data: Uint8Array | Int8Array | Uint16Array | Int16Array;
}

export function readCodestreamHeader(file: Buffer): CodestreamHeader {
  const offset = file.indexOf(START);
  if (offset < 0 || offset + COMPONENTS_OFFSET + 3 > file.length) throw cutShort();
  const depthByte = file[offset + COMPONENTS_OFFSET];
  return {
    offset,
    width: file.readUInt32BE(offset + 8) - file.readUInt32BE(offset + 16),
    height: file.readUInt32BE(offset + 12) - file.readUInt32BE(offset + 20),
    componentCount: file.readUInt16BE(offset + 40),
    bitDepth: (depthByte & ~SIGN_BIT) + 1,
    isSigned: depthByte >= SIGN_BIT,
  };
}

/** Decodes the codestream in `file`. If `isYcbcr`, its first three components are converted to RGB. */
export async function decodeCodestream(file: Buffer, isYcbcr: boolean): Promise<DecodedCodestream> {
  const header = readCodestreamHeader(file);
  const { offset, width, height, componentCount, bitDepth, isSigned } = header;
  // OpenJPEG would fill in missing data without an error.
  if (file.lastIndexOf(END) < offset) throw cutShort();
  const sampleCount = width * height * componentCount;
  checkSampleBytes(sampleCount * 4);
  if (bitDepth > 16) throw unsupportedVariant(`JPEG 2000 with ${bitDepth}-bit samples`);

  const copy = Buffer.from(file);
  const components = copy.subarray(offset + COMPONENTS_OFFSET).subarray(0, 3 * componentCount);
  const subsampling: string[] = [];
  for (let index = 0; index < components.length; index += 3) {
    // Both decoders mishandle signed samples. Declared unsigned, they come out offset by half their range.
    components[index] &= ~SIGN_BIT;
    if (components[index] !== components[0])
      throw unsupportedVariant('JPEG 2000 whose components differ in bit depth');
    subsampling.push(`${components[index + 1]}x${components[index + 2]}`);
  }
  const isSubsampled = subsampling.some((factors) => factors !== '1x1');
  if (isSubsampled && !CHROMA_SUBSAMPLINGS.includes(subsampling.join()))
    throw unsupportedVariant('JPEG 2000 with subsampling other than 4:2:2 or 4:2:0');
  // Given the JP2 boxes of three components, OpenJPEG applies their channel order and colour space.
  const passesBoxes = componentCount === 3 && offset > 0;
  const decode = componentCount === 1 || componentCount === 3 ? decodeWithOpenJpeg : decodeWithJpxImage;
  const unsigned = await decode(passesBoxes ? copy : copy.subarray(offset), bitDepth);
  if (unsigned.length !== sampleCount) throw damaged('its JPEG 2000 data cannot be decoded');
  if (isYcbcr && componentCount >= 3 && !isSubsampled && !passesBoxes)
    convertYcbcrToRgb(unsigned, componentCount, 2 ** bitDepth - 1);
  if (!isSigned) return { ...header, data: unsigned };
  const data = bitDepth <= 8 ? new Int8Array(unsigned.buffer) : new Int16Array(unsigned.buffer);
  const levelShift = 2 ** (bitDepth - 1);
  for (let index = 0; index < sampleCount; index++) data[index] = unsigned[index] - levelShift;
  return { ...header, data };
}

async function decodeWithOpenJpeg(codestream: Buffer, bitDepth: number): Promise<Uint8Array | Uint16Array> {
  return (await decodeWithWasm('JPEG 2000', codestream, bitDepth)).data;
}

/** That OpenJPEG build takes one or three components. This slower decoder takes any number, at 8-bit precision. */
async function decodeWithJpxImage(codestream: Buffer, bitDepth: number): Promise<Uint8Array | Uint16Array> {
  const image = new (await import('jpeg2000')).default.JpxImage();
  try {
    image.parse(codestream);
    const { componentsCount: componentCount, tiles } = image;
    const data = new (bitDepth <= 8 ? Uint8Array : Uint16Array)(image.width * image.height * componentCount);
    for (const { left, top, width, height, items } of tiles) {
      const rowLength = width * componentCount;
      for (let row = 0; row < height; row++) {
        const target = ((top + row - tiles[0].top) * image.width + left - tiles[0].left) * componentCount;
        data.set(items.subarray(row * rowLength, (row + 1) * rowLength), target);
      }
    }
    const gain = (2 ** bitDepth - 1) / 255;
    return bitDepth === 8 ? data : data.map((level) => Math.round(level * gain));
  } catch {
    throw damaged('its JPEG 2000 data cannot be decoded');
  }
}
