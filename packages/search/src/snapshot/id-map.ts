/** A hash table from image ids to integers. An exact scan does one lookup per pair, for which a `Map` is too slow. */
export class IdMap {
  /** Pairs of id and value, with linear probing. Id 0 marks a free slot, whose value is the default. */
  readonly #slots: Int32Array;
  readonly #shift: number;

  /** It holds at most `capacity` ids. */
  constructor(capacity: number, defaultValue: number) {
    this.#shift = Math.clz32(2 * capacity + 1);
    this.#slots = new Int32Array(2 * 2 ** (32 - this.#shift));
    for (let offset = 1; offset < this.#slots.length; offset += 2) this.#slots[offset] = defaultValue;
  }

  get(id: number): number {
    return this.#slots[this.#findOffset(id) + 1];
  }

  set(id: number, value: number): void {
    const offset = this.#findOffset(id);
    this.#slots[offset] = id;
    this.#slots[offset + 1] = value;
  }

  #findOffset(id: number): number {
    const slots = this.#slots;
    let offset = (Math.imul(id, 0x9e3779b1) >>> this.#shift) << 1;
    while (slots[offset] !== id && slots[offset] !== 0) offset = (offset + 2) & (slots.length - 1);
    return offset;
  }
}
