/** Assigns each image's path in an archive of class directories. No I/O. */
import { posix } from 'node:path';

const FORBIDDEN = /[\p{Cc}<>:"/\\|?*]|^[. ]|[. ]$/gu;
const DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
/** Leaves room for a number and an extension within the 255 bytes that file systems allow. */
const MAX_BYTES = 200;
const [encoder, scratchBytes] = [new TextEncoder(), new Uint8Array(MAX_BYTES)];

/** Any text as one visible name that Windows, macOS and Linux all accept. */
function toSafeFileName(text: string): string {
  const { read } = encoder.encodeInto(text, scratchBytes);
  const name = text.slice(0, read).replace(FORBIDDEN, '_');
  return name === '' || DEVICE.test(name) ? `_${name}` : name;
}

/** Allocates paths that are unique on case-insensitive file systems too. */
export class ClassPaths {
  /** For each path that is taken, the last number that was tried after it. */
  readonly #taken = new Map<string, number>();
  readonly #directories = new Map<string, string>();

  constructor(reserved: readonly string[]) {
    for (const name of reserved) this.#claim(name, '');
  }

  /** An image with no label goes in its split's directory, or else in the archive's root. */
  allocatePath({ key, format }: { key: string; format: string }, label?: string, split?: string): string {
    const base = posix.basename(key);
    const extension = /\.[a-z][a-z\d]{1,4}$/i.exec(base)?.[0] ?? '';
    const stem = toSafeFileName(base.slice(0, base.length - extension.length));
    const directory = [split, label].reduce<string>(
      (parent, name) => (name === undefined ? parent : this.#getDirectory(parent, name)),
      '',
    );
    return this.#claim(directory + stem, extension || `.${format}`);
  }

  /** `parent` and the result end with a slash, unless they are the root. */
  #getDirectory(parent: string, name: string): string {
    return this.#directories.getOrInsertComputed(
      `${parent}\0${name}`,
      () => `${this.#claim(parent + toSafeFileName(name), '')}/`,
    );
  }

  #claim(stem: string, extension: string): string {
    const plain = (stem + extension).toLowerCase();
    let path = stem + extension;
    let number = this.#taken.get(plain);
    if (number !== undefined) {
      while (this.#taken.has(path.toLowerCase())) path = `${stem} (${++number})${extension}`;
      this.#taken.set(path.toLowerCase(), 1);
    }
    this.#taken.set(plain, number ?? 1);
    return path;
  }
}
