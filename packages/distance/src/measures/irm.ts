/**
 * Integrated region matching (Li, Wang and Wiederhold), reconstructed from the NID paper's account. The nearest
 * two regions are paired first, each pair takes as much area as both have left, and the distance is
 * Σ area × (distance between the pair).
 */
import { defineMeasure } from '../base/measure.js';
import { MAX_CLUSTERS } from '../regions/k-means.js';
import { APPEARANCE, regionScanner, regionsFeature, SHAPE, type Regions } from '../regions/regions.js';

/** What one unit of shape costs in units of colour. */
const SHAPE_WEIGHT = 2;

const gaps = new Float64Array(MAX_CLUSTERS * MAX_CLUSTERS);
const leftInX = new Float64Array(MAX_CLUSTERS);
const leftInY = new Float64Array(MAX_CLUSTERS);

export const irm = defineMeasure({
  name: 'irm',
  summary:
    'For scenes whose parts move about: matches regions by colour, texture and shape (integrated region matching).',
  options: {},
  create: () => ({
    feature: regionsFeature,
    symmetric: true,
    pairMicroseconds: 3,
    open: (features) =>
      regionScanner(
        features,
        (regions) => regions,
        (x, y) => (comesFirst(x, y) ? match(x, y) : match(y, x)),
      ),
  }),
});

/** Which of two equally near pairs goes first must not depend on which picture is the query. */
function comesFirst({ values: x }: Regions, { values: y }: Regions): boolean {
  if (x.length !== y.length) return x.length < y.length;
  const at = x.findIndex((value, index) => value !== y[index]);
  return at < 0 || x[at] < y[at];
}

function match(x: Regions, y: Regions): number {
  for (let j = 0; j < y.count; j++) leftInY[j] = y.area(j);
  for (let i = 0; i < x.count; i++) {
    leftInX[i] = x.area(i);
    for (let j = 0; j < y.count; j++) {
      gaps[i * MAX_CLUSTERS + j] = x.gap(i, y, j, APPEARANCE) + SHAPE_WEIGHT * x.gap(i, y, j, SHAPE);
    }
  }
  let distance = 0;
  for (let pair = nearestOpenPair(x, y); pair >= 0; pair = nearestOpenPair(x, y)) {
    const i = Math.floor(pair / MAX_CLUSTERS);
    const j = pair % MAX_CLUSTERS;
    const area = Math.min(leftInX[i], leftInY[j]);
    leftInX[i] -= area;
    leftInY[j] -= area;
    distance += area * gaps[pair];
  }
  return distance;
}

/** The place in `gaps` of the nearest two regions that both have area left, or −1. */
function nearestOpenPair(x: Regions, y: Regions): number {
  let nearest = -1;
  let least = Infinity;
  for (let i = 0; i < x.count; i++) {
    if (leftInX[i] === 0) continue;
    for (let j = 0, pair = i * MAX_CLUSTERS; j < y.count; j++, pair++) {
      if (gaps[pair] < least && leftInY[j] > 0) {
        least = gaps[pair];
        nearest = pair;
      }
    }
  }
  return nearest;
}
