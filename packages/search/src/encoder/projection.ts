import { dot, getRow, scale, type Matrix } from '@kolmo/core/math';
import { encodeSketches, type Sketches } from '@kolmo/index';
import { Workspace, type FixedPointMatrix } from '../algebra/workspace.js';
import { embedVectors, loadEmbedding, type Embedding } from './embedding.js';
import { computeNovelties, type NoveltyModel } from './novelty.js';
import { appendVectorView } from './vector-view.js';
import {
  applyView,
  joinColumns,
  projectCounts,
  unpackSignatures,
  type Affine,
  type FittedView,
  type ViewVectors,
} from './views.js';

/** Increase it with any change that makes a saved projection or sketch invalid. */
export const PROJECTION_VERSION = 3;

/** Maps a signature to a sketch. It depends only on the sample's signatures and their order. It is saved as it is. */
export interface Projection<Values = Matrix> {
  readonly views: readonly FittedView<Values>[];
  /** Under `auto:with=`. */
  readonly vectorView?: Affine<Values>;
  readonly embedding: Embedding<Values>;
  readonly novelty: NoveltyModel;
  readonly counts: Affine<Values>;
}

/** The weighted vectors of all views side by side, and their profiles likewise. */
export function joinViews(
  rowCount: number,
  views: readonly { weight: number }[],
  applied: readonly ViewVectors[],
): ViewVectors {
  return {
    vectors: joinColumns(
      rowCount,
      applied.map(({ vectors }) => vectors),
      views.map(({ weight }) => weight),
    ),
    profiles: joinColumns(
      rowCount,
      applied.map(({ profiles }) => profiles),
    ),
  };
}

/** Applies one projection. */
export class SketchEncoder {
  readonly #workspace = new Workspace();
  readonly #projection: Projection<FixedPointMatrix>;

  constructor({ views, vectorView, embedding, novelty, counts }: Projection) {
    const workspace = this.#workspace;
    this.#projection = {
      views: views.map((view) => ({ ...view, axes: workspace.loadMatrix(view.axes) })),
      vectorView: vectorView && { ...vectorView, axes: workspace.loadMatrix(vectorView.axes) },
      embedding: loadEmbedding(workspace, embedding),
      novelty,
      counts: { ...counts, axes: workspace.loadMatrix(counts.axes) },
    };
  }

  /** An empty signature gives the zero sketch. */
  encodeSignatures(signatures: readonly Uint8Array[], extraVectors: readonly Uint8Array[] = []): Sketches {
    const values = unpackSignatures(signatures.filter(({ length }) => length > 0));
    if (values.length === 0) return encodeSketches(signatures.map(() => null));
    const [workspace, projection] = [this.#workspace, this.#projection];
    const applied = projection.views.map((view) => applyView(workspace, values, view));
    const { vectors, profiles } = joinViews(values.length, projection.views, applied);
    const presentVectors = extraVectors.filter((_, index) => signatures[index].length > 0);
    const joined = appendVectorView(workspace, vectors, presentVectors, projection.vectorView);
    const embeddings = embedVectors(workspace, joined, projection.embedding);
    const novelties = computeNovelties(workspace, profiles, projection.novelty);
    const projectedCounts = projectCounts(workspace, values, projection.counts);
    let row = -1;
    return encodeSketches(
      signatures.map(({ length }) => {
        if (length === 0) return null;
        const counts = getRow(projectedCounts, ++row);
        scale(counts, 1 / Math.max(1, Math.sqrt(dot(counts, counts))));
        return { embedding: getRow(embeddings, row), counts, novelty: novelties[row] };
      }),
    );
  }
}
