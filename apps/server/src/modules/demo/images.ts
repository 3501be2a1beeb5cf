/** The demo's images: labelled ones to learn from, unlabelled ones, and copies to detect. */
import { seededRandom } from '@kolmo/distance';
import type { Sharp } from 'sharp';
import { MATERIALS, type Swatch } from './materials.js';

const LABELLED_PER_MATERIAL = 10;
const UNLABELLED_PER_MATERIAL = 6;

export interface DemoImage {
  /** Its directory, if it has one, is its label. */
  readonly key: string;
  readonly swatch: Swatch;
  readonly edit?: (image: Sharp) => Sharp;
}

const COPY_EDITS: DemoImage['edit'][] = [
  undefined,
  (image) => image.resize(160),
  (image) => image.flop(),
  (image) => image.modulate({ brightness: 1.1 }),
];

const names = Object.keys(MATERIALS);
const numbered = (index: number): string => `${String(index + 1).padStart(2, '0')}.jpg`;

const labelled = names.flatMap((material, kind) =>
  Array.from({ length: LABELLED_PER_MATERIAL }, (_, index) => ({
    key: `${material}/${numbered(index)}`,
    swatch: { material, seed: 100 * (kind + 1) + index },
  })),
);

// Shuffled, so that neither the name nor the gallery position reveals the material.
const random = seededRandom(1);
const unlabelled = names
  .flatMap((material) =>
    Array.from({ length: UNLABELLED_PER_MATERIAL }, () => ({ material, sortKey: random() })),
  )
  .sort((a, b) => a.sortKey - b.sortKey)
  .map(({ material }, index) => ({
    key: `sample-${numbered(index)}`,
    swatch: { material, seed: index + 1 },
  }));

// They have no label: a copy among the relevant images would inflate a run's metrics.
const copies = COPY_EDITS.map((edit, index) => ({
  key: `copy-${index + 1}.jpg`,
  swatch: labelled[2 * index * LABELLED_PER_MATERIAL].swatch,
  edit,
}));

export const DEMO_IMAGES: readonly DemoImage[] = [...labelled, ...unlabelled, ...copies];
