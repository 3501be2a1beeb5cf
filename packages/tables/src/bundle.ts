/**
 * Packs a directory of annotation files into one zip archive, which `readLabelFile` reads. It runs in the command line
 * and in the browser.
 */

export interface BundleFile {
  /** Relative, with `/`. */
  readonly path: string;
  read(): Promise<Uint8Array>;
}

/** A YOLO data set's list of class names. */
export const CLASS_LIST_NAME = /(^|\/)((predefined_)?classes\.txt|labels\.txt|[^/]*\.(ya?ml|names|labels))$/i;
export const ANNOTATION_NAME = /\.(xml|xmp|txt|json)$/i;
const KEYWORD_CARRIER_NAME = /\.(jpe?g|png|webp|tiff?|hei[cf]|avif|gif|jp2|dng)$/i;

export function isHiddenPath(path: string): boolean {
  return /(^|\/)(\.[^./]|__MACOSX\/|@eaDir\/)/.test(path);
}

/** Finds the XMP packets of an image file by scanning for their root element, as the XMP specification allows. */
function findKeywordPacket(bytes: Uint8Array): Uint8Array | undefined {
  const findText = (text: string, start: number): number => {
    const pattern = new TextEncoder().encode(text);
    let offset = start - 1;
    do offset = bytes.indexOf(pattern[0], offset + 1);
    while (offset >= 0 && !pattern.every((byte, index) => bytes[offset + index] === byte));
    return offset;
  };
  const END_TAG = '</x:xmpmeta>';
  for (let start = findText('<x:xmpmeta', 0); start >= 0;) {
    const end = findText(END_TAG, start);
    if (end < 0) break;
    const packet = bytes.slice(start, end + END_TAG.length);
    if (new TextDecoder().decode(packet).includes(':subject')) return new Uint8Array(packet);
    start = findText('<x:xmpmeta', end);
  }
  return undefined;
}

/**
 * Keywords that are embedded in an image are packed as its sidecar. Where images have VOC or YOLO files, neither they
 * nor JSON files are read. `checkSize` receives the running total of bytes, and throws to stop.
 */
export async function bundleAnnotations(
  files: readonly BundleFile[],
  checkSize: (byteCount: number) => void = () => {},
): Promise<Uint8Array<ArrayBuffer>> {
  const visible = files.filter(({ path }) => !isHiddenPath(path));
  const entries = new Map<string, Uint8Array>();
  let byteCount = 0;
  const addEntry = (path: string, bytes: Uint8Array): void => {
    checkSize((byteCount += bytes.length));
    entries.set(path, bytes);
  };
  const getStem = (path: string): string => path.replace(/^.*\/|\.\w+$/g, '').toLowerCase();
  const images = visible.filter(({ path }) => KEYWORD_CARRIER_NAME.test(path));
  const imageStems = new Set(images.map(({ path }) => getStem(path)));
  const hasObjectFiles = visible.some(
    ({ path }) => /\.(xml|txt)$/i.test(path) && imageStems.has(getStem(path)),
  );
  for (const file of visible) {
    const isAnnotation = ANNOTATION_NAME.test(file.path) && !(hasObjectFiles && /\.json$/i.test(file.path));
    if (isAnnotation || CLASS_LIST_NAME.test(file.path)) addEntry(file.path, await file.read());
  }
  for (const image of hasObjectFiles ? [] : images) {
    const packet = entries.has(`${image.path}.xmp`) ? undefined : findKeywordPacket(await image.read());
    if (packet) addEntry(`${image.path}.xmp`, packet);
  }
  return (await import('fflate')).zipSync(Object.fromEntries(entries), { level: 0 });
}
