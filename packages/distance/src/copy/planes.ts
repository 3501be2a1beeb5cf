/** Planes of floats in a kernel's memory, and the filters that alignment and comparison apply to them. */
import { Kernel } from '../base/kernel.js';
import { type Exports, wasm } from '../generated/planes.js';
import { type AffineMap, IDENTITY, type SampleRegion, type Size } from './geometry.js';

const { abs, floor, max, min } = Math;

/** The weight of the binomial filter (1, 2, 1) / 4. */
export const MAX_BLUR_WEIGHT = 0.25;
export const CELL_SIDE = 4;
export const CELL_VALUE_COUNT = 5;
const EQUATION_SUM_COUNT = 26;
const MIN_BLUR_WEIGHT = 0.02;

/** At least 2 × 2 samples. It is valid until the `scoped` call that created it returns. */
export interface Plane extends Size {
  readonly address: number;
}

export class PlaneKernel extends Kernel<Exports> {
  constructor() {
    super(wasm);
  }

  createPlane({ width, height }: Size): Plane {
    return { width, height, address: this.allocate(4 * width * height) };
  }

  loadPlane(bytes: Uint8Array, size: Size): Plane {
    const plane = this.createPlane(size);
    const count = size.width * size.height;
    this.scoped(() => this.exports.widenBytes(this.put(bytes.subarray(0, count)), plane.address, count));
    return plane;
  }

  /** The next allocation may detach the result. */
  viewSamples({ address, width, height }: Plane): Float32Array {
    return this.view(Float32Array, address, width * height);
  }

  /** In place: gain × value + offset, clamped to the range from `low` to `high`. */
  mapTones({ address, width, height }: Plane, gain: number, offset: number, low: number, high: number): void {
    this.exports.mapTones(address, width * height, gain, offset, low, high);
  }

  /** In place: the filter (w, 1 − 2w, w) along each axis. */
  blur({ address, width, height }: Plane, weightX = MAX_BLUR_WEIGHT, weightY = weightX): void {
    this.scoped(() =>
      this.exports.blur(address, width, height, weightX, weightY, this.allocate(8 * width + 64)),
    );
  }

  /** Fills `output` with the values of `source` at the points that `map` gives. Beyond `source`, its edge repeats. */
  warp(source: Plane, [a, b, c, d, e, f]: AffineMap, output: Plane): Plane {
    const { width, height } = output;
    const [xx, xy] = [(a * source.width) / width, (b * source.width) / height];
    const [yx, yy] = [(d * source.height) / width, (e * source.height) / height];
    const [x, y] = [c * source.width + (xx + xy - 1) / 2, f * source.height + (yx + yy - 1) / 2];
    this.exports.warp(
      source.address,
      source.width,
      source.height,
      output.address,
      width,
      height,
      xx,
      xy,
      x,
      yx,
      yy,
      y,
    );
    return output;
  }

  /** A new plane of half the width and height. Fine detail aliases unless `plane` has been blurred. */
  halve(plane: Plane): Plane {
    const [width, height] = [plane.width, plane.height].map((length) => max(2, floor(length / 2)));
    return this.warp(plane, IDENTITY, this.createPlane({ width, height }));
  }

  /** Blurs the sharper of two aligned planes along each axis, `maxPasses` times at most. */
  equaliseSharpness(first: Plane, second: Plane, region: SampleRegion, maxPasses: number): void {
    const { width, height } = region;
    this.scoped(() => {
      const spans = this.put(region.spans);
      for (let pass = 0; pass < maxPasses; pass++) {
        const weights = [4, 4 * width].map((step) =>
          this.exports.fitBlurWeight(first.address, second.address, width, height, spans, step),
        );
        [first, second].forEach((plane, index) => {
          const [x, y] = weights.map((weight) =>
            max(0, min(MAX_BLUR_WEIGHT, index === 0 ? weight : -weight)),
          );
          if (max(x, y) > MIN_BLUR_WEIGHT) this.blur(plane, x, y);
        });
        if (weights.every((weight) => abs(weight) < MAX_BLUR_WEIGHT)) break;
      }
    });
  }

  /** The sums that `sumNormalEquations` in assembly/planes.ts lists. */
  sumNormalEquations(fixed: Plane, moving: Plane, { spans }: SampleRegion, noise: number): number[] {
    return this.scoped(() => {
      const output = this.allocate(16 * EQUATION_SUM_COUNT);
      const { width, height } = fixed;
      this.exports.sumNormalEquations(
        fixed.address,
        moving.address,
        width,
        height,
        this.put(spans),
        noise,
        output,
      );
      const lanes = this.view(Float32Array, output, 4 * EQUATION_SUM_COUNT);
      const sums: number[] = [];
      for (let lane = 0; lane < lanes.length; lane += 4)
        sums.push(lanes[lane] + lanes[lane + 1] + lanes[lane + 2] + lanes[lane + 3]);
      return sums;
    });
  }

  /** For each whole cell of two planes of one size, row by row: the means of x, y, x², y² and xy. */
  averageCells(first: Plane, second: Plane): Float32Array {
    const { width, height } = first;
    const count = CELL_VALUE_COUNT * floor(width / CELL_SIDE) * floor(height / CELL_SIDE);
    return this.scoped(() => {
      const output = this.allocate(4 * count);
      this.exports.averageCells(first.address, second.address, width, height, output);
      return this.view(Float32Array, output, count).slice();
    });
  }
}
