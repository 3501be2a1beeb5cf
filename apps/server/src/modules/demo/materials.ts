/** Generated images of materials, which anyone may redistribute. */
import { seededRandom, type Raster } from '@kolmo/distance';

const SIDE = 256;
const LATTICE = 64;

type Noise = (x: number, y: number) => number;
type Colour = readonly [number, number, number];

interface Material {
  readonly dark: Colour;
  readonly light: Colour;
  /** From 0 (dark) to 1 (light), at coordinates in an image about one unit wide. */
  shade(x: number, y: number, noise: Noise): number;
}

/** Four octaves of value noise, from 0 to 1. */
function createNoise(random: () => number): Noise {
  const lattice = Float32Array.from({ length: LATTICE * LATTICE }, random);
  const index = (x: number, y: number): number =>
    lattice[(y & (LATTICE - 1)) * LATTICE + (x & (LATTICE - 1))];
  const between = (a: number, b: number, t: number): number => a + (b - a) * t * t * (3 - 2 * t);
  const smooth: Noise = (x, y) => {
    const [left, top] = [Math.floor(x), Math.floor(y)];
    const row = (down: number): number =>
      between(index(left, top + down), index(left + 1, top + down), x - left);
    return between(row(0), row(1), y - top);
  };
  return (x, y) =>
    (8 * smooth(x, y) + 4 * smooth(2 * x, 2 * y) + 2 * smooth(4 * x, 4 * y) + smooth(8 * x, 8 * y)) / 15;
}

const fraction = (value: number): number => value - Math.floor(value);
const ridge = (value: number): number => Math.abs(Math.sin(Math.PI * value));

/** Some share their colours, so that a measure must see texture too. */
export const MATERIALS: Readonly<Record<string, Material>> = {
  oak: {
    dark: [96, 56, 24],
    light: [226, 176, 116],
    shade: (x, y, noise) => 0.6 * fraction(7 * x + 5 * noise(2 * x, 0.7 * y)) + 0.5 * noise(70 * x, 3 * y),
  },
  cork: {
    dark: [96, 56, 24],
    light: [226, 176, 116],
    shade: (x, y, noise) => Math.min(1, 2.2 * noise(26 * x, 26 * y) - 0.55),
  },
  marble: {
    dark: [44, 62, 72],
    light: [238, 240, 236],
    shade: (x, y, noise) => ridge(2 * (x + y) + 4 * noise(3 * x, 3 * y)) ** 0.35,
  },
  granite: {
    dark: [44, 62, 72],
    light: [238, 240, 236],
    shade: (x, y, noise) => Math.min(1, 2.4 * noise(34 * x, 34 * y) + 0.5 * noise(5 * x, 5 * y) - 0.7),
  },
  jade: {
    dark: [8, 58, 48],
    light: [136, 220, 176],
    shade: (x, y, noise) => 0.7 * ridge(12 * noise(2.5 * x, 2.5 * y)) + 0.3 * noise(9 * x, 9 * y),
  },
  denim: {
    dark: [16, 34, 78],
    light: [132, 168, 216],
    shade: (x, y, noise) => ridge(22 * (x + y)) * (0.3 + noise(40 * x, 6 * y)),
  },
  wicker: {
    dark: [74, 46, 18],
    light: [240, 210, 140],
    shade: (x, y, noise) =>
      ridge(((Math.floor(6 * x) + Math.floor(6 * y)) & 1 ? x : y) * 18) ** 0.6 *
      (0.5 + 0.7 * noise(8 * x, 8 * y)),
  },
  brick: {
    dark: [128, 44, 28],
    light: [222, 204, 186],
    shade: (x, y, noise) =>
      fraction(8 * y) < 0.14 || fraction(3.5 * x + Math.floor(8 * y) / 2) < 0.06
        ? 0.9
        : 0.5 * noise(14 * x, 14 * y),
  },
};

export interface Swatch {
  readonly material: string;
  readonly seed: number;
}

/** Draws the material with a scale, angle and tint derived from the seed. Runs in a worker thread. */
export default function drawSwatch({ material: name, seed }: Swatch): Raster {
  const material = MATERIALS[name];
  const random = seededRandom(seed);
  const noise = createNoise(random);
  const [zoom, angle] = [(0.6 + 0.7 * random()) / SIDE, 0.7 * (random() - 0.5)];
  const [cos, sin] = [zoom * Math.cos(angle), zoom * Math.sin(angle)];
  const exposure = 0.8 + 0.3 * random();
  const tint = material.dark.map(() => exposure * (0.96 + 0.08 * random()));
  const data = new Uint8ClampedArray(SIDE * SIDE * 3);
  for (let index = 0; index < SIDE * SIDE; index++) {
    const [x, y] = [index % SIDE, Math.floor(index / SIDE)];
    const shade = material.shade(x * cos - y * sin, x * sin + y * cos, noise);
    material.dark.forEach(
      (dark, c) => (data[3 * index + c] = tint[c] * (dark + shade * (material.light[c] - dark))),
    );
  }
  return { width: SIDE, height: SIDE, data: new Uint8Array(data.buffer) };
}
