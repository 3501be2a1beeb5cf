import { type Exports, wasm } from '../generated/outline.js';
import { Kernel } from '../base/kernel.js';
import { OUTLINE_BYTES } from './outline.js';
import { PROBE_COUNT } from './probes.js';

/** The most rows in a leaf of a tree, and the most leaves that one search visits. */
export const [LEAF_ROWS, MAX_LEAF_COUNT] = [32, 64];
/** The most rows that one call of `matchRows` covers. */
const MAX_RUN_LENGTH = LEAF_ROWS * MAX_LEAF_COUNT;
/** By the distance from a split, about the chance that a copy's value lies on its far side. */
const FAR_SIDE_PROBABILITIES = Float32Array.from(
  { length: 256 },
  (_, margin) => 1 / (1 + Math.exp(margin / 4)),
);

type ReportMatch = (row: number, dot: number) => void;

/** Rows of outlines in a kernel's memory, to be matched against the probes of one image at a time. */
export class OutlineTable {
  readonly #kernel = new Kernel<Exports>(wasm);
  readonly #addresses: Record<'probes' | 'matches' | 'nodes' | 'farShares' | 'medians' | 'rows', number>;
  readonly #words: Int32Array;
  readonly #bytes: Int8Array;

  /**
   * With `medians`, the rows form a k-d tree. Node 1 is the root, node n has the children 2n and 2n + 1, and a node at
   * level k with more than `LEAF_ROWS` rows halves them at `medians[n]`, the median of their value k.
   */
  constructor(
    private readonly rowCount: number,
    medians: Int8Array = new Int8Array(),
  ) {
    const kernel = this.#kernel;
    this.#addresses = {
      probes: kernel.allocate(PROBE_COUNT * OUTLINE_BYTES),
      matches: kernel.allocate(8 * MAX_RUN_LENGTH),
      nodes: kernel.allocate(32 * (MAX_LEAF_COUNT + 1)),
      farShares: kernel.put(FAR_SIDE_PROBABILITIES),
      medians: kernel.put(medians),
      rows: kernel.allocate(rowCount * OUTLINE_BYTES),
    };
    this.#words = kernel.view(Int32Array, this.#addresses.matches, 2 * MAX_RUN_LENGTH);
    this.#bytes = new Int8Array(this.#words.buffer);
  }

  setRows(outlines: Int8Array): void {
    this.#bytes.set(outlines, this.#addresses.rows);
  }

  setProbes(outlines: Int8Array): void {
    this.#bytes.set(outlines, this.#addresses.probes);
  }

  #reportMatches(endAddress: number, report: ReportMatch): void {
    const words = this.#words;
    for (let index = 0; 4 * index < endAddress - this.#addresses.matches; index += 2)
      report(words[index], words[index + 1]);
  }

  /** Reports each row from `first` up to `end` whose dot product with the probe's outline reaches `minDot`. */
  matchRows(probe: number, first: number, end: number, minDot: number, report: ReportMatch): void {
    const { probes, rows, matches } = this.#addresses;
    this.#reportMatches(
      this.#kernel.exports.findMatches(probes + probe * OUTLINE_BYTES, rows, first, end, minDot, matches),
      report,
    );
  }

  /** `matchRows` on up to `leafCount` leaves, divided between the sides of each split by how close the probe is to it. */
  searchTree(probe: number, leafCount: number, minDot: number, report: ReportMatch): void {
    const { probes, rows, matches, medians, farShares, nodes } = this.#addresses;
    const outline = probes + probe * OUTLINE_BYTES;
    this.#reportMatches(
      this.#kernel.exports.searchTree(
        outline,
        rows,
        this.rowCount,
        LEAF_ROWS,
        medians,
        farShares,
        leafCount,
        nodes,
        minDot,
        matches,
      ),
      report,
    );
  }
}
