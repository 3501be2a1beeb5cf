/** A stored image. `id` is from 1 to 2³¹ − 1, and `hash` has 16 or more hexadecimal digits. */
export interface Entry {
  readonly id: number;
  readonly hash: string;
}

/** `KEY_WORDS` words per image: its id, then the first 64 bits of its content hash, the high word first. */
export type ImageKeys = Uint32Array;
export const KEY_WORDS = 3;

export function packKeys(entries: readonly Entry[]): ImageKeys {
  const keys = new Uint32Array(entries.length * KEY_WORDS);
  entries.forEach(({ id, hash }, index) => {
    keys[index * KEY_WORDS] = id;
    keys[index * KEY_WORDS + 1] = parseInt(hash.slice(0, 8), 16);
    keys[index * KEY_WORDS + 2] = parseInt(hash.slice(8, 16), 16);
  });
  return keys;
}

/** Hash order, which breaks all ties: by content hash, then by id. `a` and `b` are positions in `keys`. */
export function compareKeys(keys: ImageKeys, a: number, b: number): number {
  const [x, y] = [a * KEY_WORDS, b * KEY_WORDS];
  return keys[x + 1] - keys[y + 1] || keys[x + 2] - keys[y + 2] || keys[x] - keys[y];
}

export function getKeyIds(keys: ImageKeys): number[] {
  return Array.from({ length: keys.length / KEY_WORDS }, (_, position) => keys[position * KEY_WORDS]);
}

export function selectIds(keys: ImageKeys, positions: ArrayLike<number>): Uint32Array {
  const ids = new Uint32Array(positions.length);
  for (let index = 0; index < ids.length; index++) ids[index] = keys[positions[index] * KEY_WORDS];
  return ids;
}

export function selectKeys(keys: ImageKeys, positions: ArrayLike<number>): ImageKeys {
  const selected = new Uint32Array(positions.length * KEY_WORDS);
  for (let word = 0; word < selected.length; word++)
    selected[word] = keys[positions[Math.floor(word / KEY_WORDS)] * KEY_WORDS + (word % KEY_WORDS)];
  return selected;
}
