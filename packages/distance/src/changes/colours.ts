/** Finds a local change of colour, which the luma may not show. */
import { visitSamples } from '../copy/geometry.js';
import type { Plane, PlaneKernel } from '../copy/planes.js';
import type { DetailImage } from './detail.js';
import { findSharedRegion, prefilter, type RegisteredPair } from './register.js';

const { max, min, sqrt } = Math;

/** The variance of colour differences below which an image counts as grey. */
const GREY_VARIANCE = 1;
/** A white or black overlay, or clipping, leaves this much of a colour's saturation at least. */
const MIN_SATURATION_RATIO = 0.3;
const THRESHOLD = { min: 7, quantile: 0.9, quantileFactor: 5 };

export function isGrey({ chroma }: DetailImage): boolean {
  const energy = chroma.reduce(
    (total, plane) => plane.reduce((sum, value) => sum + (value - 128) ** 2, total),
    0,
  );
  return energy <= GREY_VARIANCE * chroma[0].length;
}

function loadChroma(kernel: PlaneKernel, { chroma, chromaSize }: DetailImage): Plane[] {
  return chroma.map((bytes) => {
    const plane = kernel.loadPlane(bytes, chromaSize);
    kernel.mapTones(plane, 1, -128, -128, 127);
    return plane;
  });
}

/** The distance of the colour (u, v) from the nearest weakening of the stronger colour (p, q). */
function computeColourError(u: number, v: number, p: number, q: number): number {
  const ratio = max(MIN_SATURATION_RATIO, (u * p + v * q) / (p * p + q * q + 1e-6));
  return sqrt((u - ratio * p) ** 2 + (v - ratio * q) ** 2);
}

/** The largest local difference of colour, as a multiple of the threshold. It is 0 if either image is grey. */
export function measureColourChange(
  kernel: PlaneKernel,
  fixed: DetailImage,
  moving: DetailImage,
  pair: RegisteredPair,
): number {
  return kernel.scoped(() => {
    const size = fixed.chromaSize;
    const planes = [
      ...loadChroma(kernel, fixed),
      ...loadChroma(kernel, moving).map((plane) =>
        kernel.warp(prefilter(kernel, plane, pair.map, size), pair.map, kernel.createPlane(size)),
      ),
    ];
    for (const plane of planes) kernel.blur(plane);
    const region = findSharedRegion(size, pair.map, 2.5);
    const [u, v, p, q] = planes.map((plane) => kernel.viewSamples(plane));
    let [fixedEnergy, movingEnergy] = [0, 0];
    visitSamples(region, (index) => {
      fixedEnergy += u[index] ** 2 + v[index] ** 2;
      movingEnergy += p[index] ** 2 + q[index] ** 2;
    });
    if (min(fixedEnergy, movingEnergy) <= GREY_VARIANCE * region.sampleCount) return 0;
    const gain = sqrt(fixedEnergy / movingEnergy);
    const errors = new Float32Array(region.sampleCount);
    let count = 0;
    visitSamples(region, (index) => {
      const red = gain * p[index];
      const blue = gain * q[index];
      errors[count++] =
        red ** 2 + blue ** 2 > u[index] ** 2 + v[index] ** 2
          ? computeColourError(u[index], v[index], red, blue)
          : computeColourError(red, blue, u[index], v[index]);
    });
    errors.sort();
    return (
      errors[count - 1] /
      (THRESHOLD.min + THRESHOLD.quantileFactor * errors[Math.floor(THRESHOLD.quantile * count)])
    );
  });
}
