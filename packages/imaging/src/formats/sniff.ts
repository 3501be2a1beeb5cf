export type Format =
  | 'jpeg'
  | 'png'
  | 'webp'
  | 'gif'
  | 'tiff'
  | 'avif'
  | 'heic'
  | 'bmp'
  | 'pnm'
  | 'jpeg2000'
  | 'jxl'
  | 'dicom'
  | 'raw';

/** How much of a file's start tells its format. DICOM's signature follows a preamble of 128 bytes. */
export const SNIFF_BYTES = 132;

/* eslint-disable no-control-regex -- these are binary signatures */
const SIGNATURES: [Format, RegExp][] = [
  // The preamble may be a TIFF header. Without one, a data set starts with an element of group 2 or 8.
  ['dicom', /^(.{128}DICM|\x02\0.\0(UL|OB|UI)|\x08\0[\0\x01\x05\x08\x12\x16]\0([A-Z]{2}.\0|[^\0]\0\0\0))/s],
  ['jpeg', /^\xff\xd8\xff/],
  ['png', /^\x89PNG\r\n\x1a\n/],
  ['webp', /^RIFF.{4}WEBP/s],
  ['gif', /^GIF8[79]a/],
  // CR2, CR3, CRW, RAF, ORF, RW2 and IIQ. The other raw formats start as a TIFF does.
  [
    'raw',
    /^(II\*\0.{4}CR\x02|.{4}ftypcrx |II.{4}HEAPCCDR|FUJIFILMCCD-RAW|IIR[OS]|MMOR|IIU\0|II\*\0.{4}IIII)/s,
  ],
  ['tiff', /^(II[*+]\0|MM\0[*+])/],
  // The brand that names the codec may be the major one or any compatible one.
  ['avif', /^.{4}ftyp(.{4}){0,13}avi[fs]/s],
  ['heic', /^.{4}ftyp(.{4}){0,13}(hei[cxms]|hev[cx]|mif1)/s],
  ['bmp', /^BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0/s],
  ['pnm', /^P[1-6]\s+(#|\d+\s+[\d#])/],
  ['jpeg2000', /^(\0\0\0\x0cjP {2}\r\n\x87\n|\xff\x4f\xff\x51)/],
  ['jxl', /^(\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n)/],
];

/** Formats that users take for images and that no decoder here reads, each as a noun phrase. */
const UNSUPPORTED_SIGNATURES: [string, RegExp][] = [
  ['a Photoshop document', /^8BPS/],
  ['a GIMP document', /^gimp xcf/],
  ['a PDF document', /^%PDF-/],
  ['a PostScript document', /^(%!PS|\xc5\xd0\xd3\xc6)/],
  ['an SVG drawing', /^[^\0]*<(!DOCTYPE )?svg\b/],
  ['an HTML page', /^\s*<(!doctype html|html)/i],
  ['an OpenEXR image', /^v\/1\x01/],
  ['a Radiance HDR image', /^#\?(RADIANCE|RGBE)/],
  ['a JPEG XR image', /^II\xbc/],
  ['a Windows icon', /^\0\0\x01\0[^\0]\0/],
  ['a DirectDraw texture', /^DDS /],
  ['a QOI image', /^qoif/],
  ['a Sigma X3F raw file', /^FOVb/],
  ['a FITS image', /^SIMPLE {2}=/],
  ['a Zeiss CZI file', /^ZISRAWFILE/],
  ['a Nikon ND2 file', /^\xda\xce\xbe\x0a/],
  ['a Leica LIF file', /^p\0\0\0.{4}\*/s],
  ['a NIfTI volume', /^(\x5c\x01\0\0|\0\0\x01\x5c|.{4}n\+2\0)/s],
  ['an NRRD volume', /^NRRD000/],
  ['an HDF5 file', /^\x89HDF/],
  ['a NumPy array', /^\x93NUMPY/],
  ['a video', /^(.{4}ftyp(isom|iso2|mp4|avc1|M4V|qt {2}|3gp)|RIFF.{4}AVI |\x1aE\xdf\xa3)/s],
  ['a zip archive', /^PK\x03\x04/],
  ['a gzip archive', /^\x1f\x8b/],
  ['a Git LFS pointer', /^version https:\/\/git-lfs/],
];
/* eslint-enable no-control-regex */

export const FORMAT_NAMES =
  'JPEG, PNG, WebP, AVIF, HEIC, JPEG XL, GIF, TIFF, BMP, PBM/PGM/PPM, JPEG 2000, DICOM or camera raw';

function matchSignature<Name>(signatures: [Name, RegExp][], bytes: Buffer): Name | undefined {
  const start = bytes.toString('latin1', 0, SNIFF_BYTES);
  return signatures.find(([, signature]) => signature.test(start))?.[0];
}

export function sniffFormat(bytes: Buffer): Format | undefined {
  return matchSignature(SIGNATURES, bytes);
}

/** Says why a file without a known signature is refused, and names its format if that is a common one. */
export function describeUnsupportedFormat(bytes: Buffer): string {
  const name = matchSignature(UNSUPPORTED_SIGNATURES, bytes);
  const cause = name
    ? `This is ${name}, not an image that Kolmo reads.`
    : 'This is not an image that Kolmo reads.';
  return `${cause} Use ${FORMAT_NAMES}.`;
}
