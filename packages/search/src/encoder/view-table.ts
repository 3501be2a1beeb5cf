/** The views of `auto`: which values of a signature each reads, and how much it counts. */
import {
  APPEARANCE,
  DETAIL_ORIENTATION,
  DETAIL_STRUCTURE,
  EDGE_LAYOUT,
  mapInvariantAppearance,
  mapInvariantShape,
  ORIENTATION,
  SHAPE,
  STREAMS,
  STRUCTURE,
  type Span,
  type SparseMap,
} from '@kolmo/distance';

export type ViewInput = readonly Span[] | SparseMap;

interface ViewDefinition {
  readonly createInput: () => ViewInput;
  readonly weight: number;
  readonly axisCount: number;
  /** Set where a rotation changes the view. It then counts only in a collection whose images have an upright. */
  readonly isOriented?: boolean;
  /**
   * Set where a signature may lack the view, which it does if it lacks the moments `marker`. The view's weight rises from
   * 0 to its full value as the share of the sample that has it goes from `minShare` to `fullShare`.
   */
  readonly presence?: { readonly marker: Span; readonly minShare: number; readonly fullShare: number };
}

function selectStreams(names: RegExp): () => Span[] {
  return () => STREAMS.filter(({ name }) => names.test(name));
}

/** A `signature/2` lacks these views. */
const SINCE_VERSION_3 = { marker: STRUCTURE, minShare: 0.4, fullShare: 0.6 };

/** Detail outweighs the other views, so it counts only where nearly all images have it. */
const WITH_DETAIL = { marker: DETAIL_STRUCTURE, minShare: 0.7, fullShare: 0.95 };

const definitions = {
  colour: { createInput: selectStreams(/^colour by/), weight: 0.5, axisCount: 64 },
  chroma: { createInput: selectStreams(/^chroma residual/), weight: 0.55, axisCount: 64 },
  appearance: { createInput: () => [APPEARANCE], weight: 0.6, axisCount: 96, isOriented: true },
  'invariant appearance': { createInput: mapInvariantAppearance, weight: 0.65, axisCount: 96 },
  shape: { createInput: () => [SHAPE], weight: 1, axisCount: 128, isOriented: true },
  'invariant shape': { createInput: mapInvariantShape, weight: 0.55, axisCount: 64 },
  layout: {
    createInput: () => [EDGE_LAYOUT],
    weight: 0.55,
    axisCount: 64,
    isOriented: true,
    presence: SINCE_VERSION_3,
  },
  structure: { createInput: () => [STRUCTURE], weight: 0.8, axisCount: 128, presence: SINCE_VERSION_3 },
  orientation: { createInput: () => [ORIENTATION], weight: 0.7, axisCount: 96, presence: SINCE_VERSION_3 },
  'detail structure': {
    createInput: () => [DETAIL_STRUCTURE],
    weight: 2.4,
    axisCount: 96,
    presence: WITH_DETAIL,
  },
  'detail orientation': {
    createInput: () => [DETAIL_ORIENTATION],
    weight: 1.6,
    axisCount: 64,
    presence: WITH_DETAIL,
  },
} satisfies Record<string, ViewDefinition>;

export type ViewName = keyof typeof definitions;
export const VIEWS: Readonly<Record<ViewName, ViewDefinition>> = definitions;

const inputs = new Map<ViewName, ViewInput>();

export function getViewInput(view: ViewName): ViewInput {
  return inputs.getOrInsertComputed(view, VIEWS[view].createInput);
}

export function isPresent(signature: Int8Array, view: ViewName): boolean {
  const marker = VIEWS[view].presence?.marker;
  // The last entry of a matrix of moments is that of the constant channel, which is never zero.
  return !marker || signature[marker.offset + marker.cells - 1] !== 0;
}
