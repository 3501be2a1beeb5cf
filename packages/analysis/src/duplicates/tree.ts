/**
 * A balanced k-d tree of outlines. Each level halves its rows at the median of the next frequency. A search visits
 * a fixed number of leaves, divided between the two sides of a split by how close the query is to it, so its cost
 * hardly grows with the collection.
 */
import {
  ANCHOR_ROW_COUNT,
  computeProbeOutlines,
  CONTENT_PROBE,
  FIRST_CENTRE_ROW,
  FIRST_INTERIOR_PROBE,
  FIRST_INTERIOR_ROW,
  FIRST_TILT_PROBE,
  type Hypothesis,
  LEAF_ROWS,
  MAX_LEAF_COUNT,
  OUTLINE_BYTES,
  OutlineTable,
  PERFECT_MATCH,
  PROBE_COUNT,
} from '@kolmo/distance';

const { floor } = Math;

/** Most copies are not cropped, so the probes that equal an anchor get a wider search than the others. */
const LEAVES_VISITED = { anchor: MAX_LEAF_COUNT, other: 16 };
const ANCHOR_PROBES = new Set([0, CONTENT_PROBE, FIRST_TILT_PROBE, FIRST_INTERIOR_PROBE]);
/** Pages of one layout all match under most probes, so the best match of an interior goes first, if it reaches this. */
const MIN_INTERIOR_MATCH = 0.62;
/** Outlines that match less are not verified by their pixels. */
export const MIN_MATCH = 0.82;

/** In shared memory, in the layout that `OutlineTable` describes. */
export interface OutlineTree {
  readonly outlines: Int8Array;
  /** For each outline, its content × `ANCHOR_ROW_COUNT` + its anchor row. */
  readonly rows: Uint32Array;
  readonly medians: Int8Array;
}

/** Tilts are looked up among the centres of images, and all other probes among the other anchors. */
export type OutlineTrees = readonly [anchors: OutlineTree, centres: OutlineTree];

/** `order` lists the rows of `outlines` to include, and is overwritten. */
function buildKdTree(outlines: Int8Array, order: Uint32Array): OutlineTree {
  const size = order.length;
  const sorted = new Uint32Array(size);
  const starts = new Uint32Array(257);
  const medians = new Int8Array(new SharedArrayBuffer(Math.ceil((2 * size) / LEAF_ROWS) + 1));
  const split = (node: number, level: number, first: number, end: number): void => {
    if (end - first <= LEAF_ROWS) return;
    const value = (index: number): number => outlines[order[index] * OUTLINE_BYTES + level];
    // A counting sort, which is linear and keeps equal values in the order of their contents.
    starts.fill(0)[0] = first;
    for (let index = first; index < end; index++) starts[value(index) + 129]++;
    for (let bin = 1; bin < starts.length; bin++) starts[bin] += starts[bin - 1];
    for (let index = first; index < end; index++) sorted[starts[value(index) + 128]++] = order[index];
    order.set(sorted.subarray(first, end), first);
    const middle = (first + end) >>> 1;
    medians[node] = value(middle);
    split(2 * node, level + 1, first, middle);
    split(2 * node + 1, level + 1, middle, end);
  };
  split(1, 0, 0, size);

  const tree = {
    outlines: new Int8Array(new SharedArrayBuffer(size * OUTLINE_BYTES)),
    rows: new Uint32Array(new SharedArrayBuffer(4 * size)),
    medians,
  };
  order.forEach((row, index) => {
    tree.outlines.set(
      outlines.subarray(row * OUTLINE_BYTES, (row + 1) * OUTLINE_BYTES),
      index * OUTLINE_BYTES,
    );
    tree.rows[index] = row;
  });
  return tree;
}

/** `outlines` holds the anchor outlines of content 0, then of content 1, and so on. Zero outlines are left out. */
export function buildKdTrees(outlines: Int8Array): OutlineTrees {
  const rows = new Uint32Array(outlines.length / OUTLINE_BYTES)
    .map((_, row) => row)
    .filter((row) => outlines.subarray(row * OUTLINE_BYTES, (row + 1) * OUTLINE_BYTES).some(Boolean));
  const isCentre = (row: number): boolean => row % ANCHOR_ROW_COUNT >= FIRST_CENTRE_ROW;
  return [
    buildKdTree(
      outlines,
      rows.filter((row) => !isCentre(row)),
    ),
    buildKdTree(outlines, rows.filter(isCentre)),
  ];
}

export interface Candidate extends Hypothesis {
  readonly content: number;
  /** The cosine of the two outlines. */
  readonly match: number;
}

export class TreeSearch {
  readonly #tables: OutlineTable[];

  constructor(private readonly trees: OutlineTrees) {
    this.#tables = trees.map(({ rows, outlines, medians }) => {
      const table = new OutlineTable(rows.length, medians);
      table.setRows(outlines);
      return table;
    });
  }

  /** Up to `count` contents that look like a probe of this one and are not `isExcluded`, the likeliest first. */
  findCandidates(
    fingerprint: Uint8Array,
    count: number,
    isExcluded: (content: number) => boolean,
  ): Candidate[] {
    const probes = computeProbeOutlines(fingerprint);
    for (const table of this.#tables) table.setProbes(probes);
    const [exteriors, interiors] = [0, 1].map(() => new Map<number, Candidate>());
    let [probe, { rows }, table] = [0, this.trees[0], this.#tables[0]];
    const recordMatch = (row: number, dot: number): void => {
      const content = floor(rows[row] / ANCHOR_ROW_COUNT);
      const match = dot / PERFECT_MATCH;
      if (probe >= FIRST_INTERIOR_PROBE && rows[row] % ANCHOR_ROW_COUNT < FIRST_INTERIOR_ROW) return;
      const candidates = probe < FIRST_INTERIOR_PROBE ? exteriors : interiors;
      if (match > (candidates.get(content)?.match ?? 0) && !isExcluded(content))
        candidates.set(content, { content, match, probe, anchorRow: rows[row] % ANCHOR_ROW_COUNT });
    };
    for (; probe < PROBE_COUNT; probe++) {
      if (probe === FIRST_TILT_PROBE) [{ rows }, table] = [this.trees[1], this.#tables[1]];
      const minDot = floor(PERFECT_MATCH * (probe < FIRST_INTERIOR_PROBE ? MIN_MATCH : MIN_INTERIOR_MATCH));
      table.searchTree(
        probe,
        ANCHOR_PROBES.has(probe) ? LEAVES_VISITED.anchor : LEAVES_VISITED.other,
        minDot,
        recordMatch,
      );
    }
    const [first, rest] = [interiors, exteriors].map((candidates) =>
      [...candidates.values()].sort((a, b) => b.match - a.match || a.content - b.content),
    );
    return [...first.slice(0, 1), ...rest].slice(0, count);
  }
}
