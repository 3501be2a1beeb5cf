/** The distance of `copy`: outlines propose alignments of two fingerprints, and the pixels judge the likeliest. */
import { ORIENTATIONS } from './geometry.js';
import { type AlignedPair, type Hypothesis, testHypothesis } from './hypothesis.js';
import { OutlineTable } from './outline-table.js';
import {
  ANCHOR_ROW_COUNT,
  computeAnchorOutlines,
  computeProbeOutlines,
  OUTLINE_BYTES,
  PERFECT_MATCH,
} from './outline.js';
import { FIRST_CENTRE_ROW, FIRST_TILT_PROBE } from './probes.js';

/** Images at this distance or less are copies of each other, unless they differ in finer detail. */
export const COPY_DISTANCE = 0.15;

/** An image that is nearly symmetric fits several orientations about equally, so a few hypotheses are tested. */
const MAX_TESTED_COUNT = 5;
const MAX_MATCH_DEFICIT = 0.08 * PERFECT_MATCH;
/** Uncropped copies are the most common, and other probes match by chance more often because they are many. */
const WHOLE_IMAGE_BONUS = 0.02 * PERFECT_MATCH;

interface RankedHypothesis extends Hypothesis {
  readonly probed: Uint8Array;
  readonly anchored: Uint8Array;
  probe: number;
  match: number;
}

let sharedTable: OutlineTable | undefined;

/** The best probe of `probed` for each anchor row of `anchored`. */
function proposeHypotheses(
  probed: Uint8Array,
  anchored: Uint8Array,
  isSlightOnly: boolean,
): RankedHypothesis[] {
  const best = Array.from({ length: ANCHOR_ROW_COUNT }, (_, anchorRow) => ({
    probed,
    anchored,
    anchorRow,
    probe: 0,
    match: 0,
  }));
  let probe = 0;
  const recordMatch = (row: number, dot: number): void => {
    const match = probe === 0 && row < ORIENTATIONS ? dot + WHOLE_IMAGE_BONUS : dot;
    if (match <= best[row].match) return;
    best[row].probe = probe;
    best[row].match = match;
  };
  const table = (sharedTable ??= new OutlineTable(ANCHOR_ROW_COUNT));
  const probes = computeProbeOutlines(probed, isSlightOnly);
  table.setRows(computeAnchorOutlines(anchored));
  table.setProbes(probes);
  for (; probe < probes.length / OUTLINE_BYTES; probe++) {
    if (probe >= FIRST_TILT_PROBE) table.matchRows(probe, FIRST_CENTRE_ROW, ANCHOR_ROW_COUNT, 1, recordMatch);
    else table.matchRows(probe, 0, isSlightOnly ? ORIENTATIONS : FIRST_CENTRE_ROW, 1, recordMatch);
  }
  return best;
}

/** Orders two byte strings. Ties between two images are broken by it, so that a result is the same in either order. */
export function compareBytes(x: Uint8Array, y: Uint8Array): number {
  const index = x.findIndex((value, offset) => value !== y[offset]);
  return index < 0 ? x.length - y.length : x[index] - (y[index] ?? -1);
}

/** The first alignment within `COPY_DISTANCE`, or else the best, if any. `isSlightOnly` allows only slight crops. */
export function alignFingerprints(
  x: Uint8Array,
  y: Uint8Array,
  isSlightOnly = false,
): AlignedPair | undefined {
  const [first, second] = compareBytes(x, y) < 0 ? [x, y] : [y, x];
  const hypotheses = [
    ...proposeHypotheses(first, second, isSlightOnly),
    ...proposeHypotheses(second, first, isSlightOnly),
  ];
  hypotheses.sort((a, b) => b.match - a.match);
  let best: AlignedPair | undefined;
  for (const hypothesis of hypotheses.slice(0, MAX_TESTED_COUNT)) {
    if (hypothesis.match < hypotheses[0].match - MAX_MATCH_DEFICIT) break;
    const aligned = testHypothesis(hypothesis.probed, hypothesis.anchored, hypothesis);
    if (aligned && (!best || aligned.distance < best.distance)) best = aligned;
    if (best && best.distance <= COPY_DISTANCE) break;
  }
  return best;
}

export function copyDistance(x: Uint8Array, y: Uint8Array): number {
  return compareBytes(x, y) === 0 ? 0 : (alignFingerprints(x, y)?.distance ?? 1);
}
