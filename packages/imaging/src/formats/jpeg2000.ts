/** JPEG 2000, as a JP2 file (ISO 15444-1, annex I) or a bare codestream. */
import { unsupportedVariant } from '../base/failures.js';
import { getIntegerRange, type Samples } from '../base/samples.js';
import type { Encoded } from './encoded.js';
import { decodeCodestream, readCodestreamHeader } from './jpeg2000-codestream.js';

const COLOUR_SPACE = { cmyk: 12, lab: 14, sycc: 18 } as const;
const ENUMERATED_METHOD = 1;
/** A restricted and an arbitrary ICC profile, which follows the box's first three bytes. */
const PROFILE_METHODS = [2, 3];
const OPACITY_CHANNEL_TYPES = [1, 2];

export function openJpeg2000(bytes: Buffer): Encoded {
  const { offset, width, height, componentCount: channels } = readCodestreamHeader(bytes);
  const boxes = bytes.subarray(0, offset);
  const colourBox = findBox(boxes, 'colr');
  const colourSpace =
    colourBox?.[0] === ENUMERATED_METHOD && colourBox.length >= 7 ? colourBox.readUInt32BE(3) : undefined;
  if (colourSpace === COLOUR_SPACE.cmyk) throw unsupportedVariant('a CMYK JPEG 2000');
  if (colourSpace === COLOUR_SPACE.lab) throw unsupportedVariant('an L*a*b* JPEG 2000');
  const profile = colourBox && PROFILE_METHODS.includes(colourBox[0]) ? colourBox.subarray(3) : undefined;
  const colours = channels >= 3 ? 3 : 1;
  // A bare codestream does not describe its components, and a second or fourth is taken for alpha.
  const alpha = offset === 0 ? channels === colours + 1 : isOpacityChannel(findBox(boxes, 'cdef'), colours);

  async function decode(): Promise<Samples> {
    const { data, bitDepth, isSigned } = await decodeCodestream(bytes, colourSpace === COLOUR_SPACE.sycc);
    const range = getIntegerRange(bitDepth, isSigned);
    const palette = findBox(boxes, 'pclr');
    if (palette && channels === 1) return { width, height, profile, ...expandPalette(data, palette) };
    return { width, height, channels, colours, alpha: alpha && channels > colours, data, range, profile };
  }
  return { width, height, hasExtraChannels: channels > colours + Number(alpha), decode };
}

/** The content of the first box of this type in the JP2 header box. */
function findBox(boxes: Buffer, type: string): Buffer | undefined {
  for (let offset = 0; offset + 8 <= boxes.length;) {
    const length = Math.max(8, boxes.readUInt32BE(offset));
    const boxType = boxes.toString('latin1', offset + 4, offset + 8);
    if (boxType === type) return boxes.subarray(offset + 8, offset + length);
    offset += boxType === 'jp2h' ? 8 : length;
  }
  return undefined;
}

/** After a count, a channel definition box has three 16-bit fields per channel: index, type and association. */
function isOpacityChannel(definitions: Buffer | undefined, channel: number): boolean {
  for (let offset = 2; definitions && offset + 6 <= definitions.length; offset += 6) {
    if (definitions.readUInt16BE(offset) === channel)
      return OPACITY_CHANNEL_TYPES.includes(definitions.readUInt16BE(offset + 2));
  }
  return false;
}

/** A palette box holds an entry count (2 bytes), a column count, each column's depth minus 1, then the entries. */
function expandPalette(indices: ArrayLike<number>, palette: Buffer): Omit<Samples, 'width' | 'height'> {
  const channels = palette[2];
  if (!(channels >= 1 && channels <= 4) || palette.subarray(3, 3 + channels).some((depth) => depth !== 7))
    throw unsupportedVariant('a JPEG 2000 palette that is not 1 to 4 columns of 8 bits');
  const entries = palette.subarray(3 + channels);
  const data = new Uint8Array(indices.length * channels).map(
    (_, index) => entries[indices[Math.floor(index / channels)] * channels + (index % channels)],
  );
  return { channels, colours: channels >= 3 ? 3 : 1, alpha: channels % 2 === 0, data, range: [0, 255] };
}
