/**
 * Lloyd's k-means with k chosen as it goes: the cluster with the greatest error is split, until the clusters are
 * tight or there are enough. Nothing is random, so a picture always gives the same regions.
 */

export const MAX_CLUSTERS = 8;
const MAX_ROUNDS = 8;
/** The mean squared distance to the centre at which splitting stops. */
const TIGHT = 100;

export interface Cluster {
  readonly centre: Float64Array;
  readonly members: number[];
  /** The sum of the members' squared distances to the centre. */
  error: number;
}

export function cluster(points: Float64Array, dimensions: number): Cluster[] {
  const count = points.length / dimensions;
  let clusters = settle(points, [points.slice(0, dimensions)]);
  for (let k = 1; k < MAX_CLUSTERS; k++) {
    if (clusters.reduce((sum, { error }) => sum + error, 0) <= TIGHT * count) break;
    const worst = clusters.reduce((a, b) => (b.error > a.error ? b : a));
    const others = clusters.filter((each) => each !== worst).map(({ centre }) => centre);
    clusters = settle(points, [...others, ...halves(points, worst)]);
  }
  return clusters;
}

/** Two centres, a standard deviation to either side of the old one along the axis of greatest spread. */
function halves(points: Float64Array, { centre, members }: Cluster): Float64Array[] {
  const spreads = centre.map((mean, axis) => {
    const squares = members.reduce(
      (sum, member) => sum + (points[member * centre.length + axis] - mean) ** 2,
      0,
    );
    return Math.sqrt(squares / members.length);
  });
  const widest = spreads.indexOf(Math.max(...spreads));
  return [-1, 1].map((side) => centre.with(widest, centre[widest] + side * spreads[widest]));
}

function settle(points: Float64Array, start: Float64Array[]): Cluster[] {
  let clusters = regroup(points, start);
  for (let round = 1; round < MAX_ROUNDS; round++) {
    const centres = clusters.map(({ centre }) => centre);
    clusters = regroup(points, centres);
    if (clusters.every(({ centre }, index) => centre.every((value, axis) => value === centres[index][axis])))
      break;
  }
  return clusters;
}

/** Gives each point to its nearest centre, and moves the centres to their members' means. */
function regroup(points: Float64Array, centres: Float64Array[]): Cluster[] {
  const dimensions = centres[0].length;
  const clusters = centres.map((): Cluster => ({
    centre: new Float64Array(dimensions),
    members: [],
    error: 0,
  }));
  for (let point = 0, at = 0; at < points.length; point++, at += dimensions) {
    let nearest = 0;
    let least = Infinity;
    for (let index = 0; index < centres.length; index++) {
      const distance = squaredDistance(points, at, centres[index]);
      if (distance < least) {
        least = distance;
        nearest = index;
      }
    }
    const { centre, members } = clusters[nearest];
    members.push(point);
    for (let axis = 0; axis < dimensions; axis++) centre[axis] += points[at + axis];
  }
  const kept = clusters.filter(({ members }) => members.length > 0);
  for (const each of kept) {
    for (let axis = 0; axis < dimensions; axis++) each.centre[axis] /= each.members.length;
    for (const member of each.members)
      each.error += squaredDistance(points, member * dimensions, each.centre);
  }
  return kept;
}

function squaredDistance(points: Float64Array, at: number, centre: Float64Array): number {
  let sum = 0;
  for (let axis = 0; axis < centre.length; axis++) {
    const difference = points[at + axis] - centre[axis];
    sum += difference * difference;
  }
  return sum;
}
