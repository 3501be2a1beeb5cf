/** Writers of small DICOM files and multi-page TIFFs. */
import { deflateRawSync } from 'node:zlib';

const LONG_VRS = ['OB', 'OW', 'OF', 'SQ'];
const toBuffer = ({ buffer, byteOffset, byteLength }) => Buffer.from(buffer, byteOffset, byteLength);
const encodeItem = (bytes) => Buffer.concat([toBuffer(Uint32Array.of(0xe000fffe, bytes.length)), bytes]);

/** Keys are "GGGGEEEE VR". A value is text, a number (US), a typed array, a data set (SQ), or a list of fragments. */
function encodeDataSet(elements, isImplicit = false) {
  const chunks = Object.keys(elements)
    .sort()
    .map((key) => {
      const [[tag, vr], value] = [key.split(' '), elements[key]];
      let bytes;
      if (vr === 'SQ') bytes = encodeItem(encodeDataSet(value, isImplicit));
      else if (Array.isArray(value))
        bytes = Buffer.concat([
          ...[Buffer.alloc(0), ...value].map(encodeItem),
          toBuffer(Uint32Array.of(0xe0ddfffe, 0)),
        ]);
      else if (typeof value === 'string') bytes = Buffer.from(value.length % 2 ? `${value}\0` : value);
      else bytes = toBuffer(typeof value === 'number' ? Uint16Array.of(value) : value);
      const length = toBuffer(Uint32Array.of(Array.isArray(value) ? 0xffffffff : bytes.length));
      const header = isImplicit
        ? [length]
        : LONG_VRS.includes(vr)
          ? [Buffer.from(`${vr}\0\0`), length]
          : [Buffer.from(vr), length.subarray(0, 2)];
      return Buffer.concat([Buffer.from(tag, 'hex').swap16(), ...header, bytes]);
    });
  return Buffer.concat(chunks);
}

export const PATIENT_NAME = 'Doe^Jane';

/** `syntax` follows `1.2.840.10008.1.2`. `pixels` is a typed array, or a list of fragments. */
export function dicom(width, height, pixels, elements = {}, syntax = '.1') {
  const bitCount = 8 * (pixels.BYTES_PER_ELEMENT ?? 1);
  const dataSet = encodeDataSet(
    {
      '00080016 UI': '1.2.840.10008.5.1.4.1.1.7',
      '00100010 PN': PATIENT_NAME,
      '00280002 US': 1,
      '00280004 CS': 'MONOCHROME2',
      '00280010 US': height,
      '00280011 US': width,
      '00280100 US': bitCount,
      '00280103 US': Number(pixels instanceof Int16Array),
      '7fe00010 OB': pixels,
      ...elements,
    },
    syntax === '',
  );
  const meta = encodeDataSet({ '00020010 UI': `1.2.840.10008.1.2${syntax}` });
  return Buffer.concat([
    Buffer.alloc(128),
    Buffer.from('DICM'),
    meta,
    syntax === '.1.99' ? deflateRawSync(dataSet) : dataSet,
  ]);
}

/** A little-endian TIFF with one IFD and one strip per page. A tag's value is a number or text. */
export function multiPageTiff(width, height, pages: any[], tags = {}, subDirectoryTags?) {
  const chunks = [Buffer.from('II*\0\0\0\0\0')];
  const append = (bytes) => Buffer.concat(chunks.slice(0, chunks.push(bytes) - 1)).length;
  const appendDirectory = (fields, nextOffset) => {
    const entries = Object.entries<any>(fields).flatMap(([tag, value]) =>
      typeof value === 'string'
        ? [Number(tag) | (2 << 16), value.length + 5, append(Buffer.from(`${value}\0\0\0\0\0`))]
        : [Number(tag) | (4 << 16), 1, value],
    );
    return append(
      Buffer.concat([
        toBuffer(Uint16Array.of(entries.length / 3)),
        toBuffer(Uint32Array.of(...entries, nextOffset)),
      ]),
    );
  };
  const subDirectory = subDirectoryTags && { 330: appendDirectory(subDirectoryTags, 0) };
  let offset = 0;
  for (const samples of pages.toReversed()) {
    const layout = {
      256: width,
      257: height,
      258: 8 * samples.BYTES_PER_ELEMENT,
      262: 1,
      277: samples.length / (width * height),
    };
    offset = appendDirectory(
      { ...layout, 273: append(toBuffer(samples)), 279: samples.byteLength, ...subDirectory, ...tags },
      offset,
    );
  }
  chunks[0].writeUInt32LE(offset, 4);
  return Buffer.concat(chunks);
}

/** A raw file as Nikon and Sony write them: a thumbnail, a SubIFD of sensor data, and JPEG previews. */
export function cameraRaw(previews: Buffer[], tags = {}) {
  const fields = { 262: 2, 271: 'Example', ...tags };
  return Buffer.concat([
    multiPageTiff(2, 1, [Uint8Array.of(9, 9, 9, 99, 99, 99)], fields, { 262: 32803 }),
    ...previews,
  ]);
}
