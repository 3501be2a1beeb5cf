/** The worker tasks that fit and apply a projection. Each `sample` is a table of signatures. */
import { unpackByteTable, type ByteTable } from '@kolmo/core';
import type { Matrix } from '@kolmo/core/math';
import { getOrDeserialize } from '@kolmo/core/thread-cache';
import type { Sketches } from '@kolmo/index';
import { withWorkspace } from '../algebra/workspace.js';
import { computeCopyCodes } from '../copies/copy-code.js';
import * as calibration from './calibration.js';
import * as embedding from './embedding.js';
import { computeNovelties, fitNovelty } from './novelty.js';
import { joinViews, SketchEncoder, type Projection } from './projection.js';
import { measureUprightness } from './upright.js';
import { appendVectorView, fitVectorView } from './vector-view.js';
import { VIEWS, type ViewName } from './view-table.js';
import * as views from './views.js';

function unpackSample(sample: ByteTable): Int8Array[] {
  return views.unpackSignatures(unpackByteTable(sample));
}

/** A view, and the sample under it. */
export interface SampledView extends views.ViewVectors {
  readonly fitted: views.FittedView;
}

/** Omits the views that `sample` lacks. */
export function fitViews({
  sample,
  names,
}: {
  sample: ByteTable;
  names: readonly ViewName[];
}): SampledView[] {
  const signatures = unpackSample(sample);
  return names.flatMap((name) =>
    withWorkspace((workspace) => {
      const fitted = views.fitView(workspace, signatures, name);
      return fitted ? { fitted, ...views.applyView(workspace, signatures, fitted) } : [];
    }),
  );
}

export function fitCounts(sample: ByteTable): views.Affine {
  return withWorkspace((workspace) => views.fitCounts(workspace, unpackSample(sample)));
}

/** The views whose vectors find the neighbours that `measureUprightness` compares. */
const UPRIGHT_PROBE_VIEWS: readonly ViewName[] = ['structure', 'orientation'];

/** Weighs the oriented views by the sample's uprightness, joins all, and fits the novelty. */
export function joinSample(task: {
  sample: ByteTable;
  extraVectors: ByteTable;
  sampledViews: readonly SampledView[];
}): Pick<Projection, 'views' | 'vectorView' | 'novelty'> & { vectors: Matrix; novelties: Float32Array } {
  return withWorkspace((workspace) => {
    const signatures = unpackSample(task.sample);
    const probes = task.sampledViews.filter(({ fitted }) => UPRIGHT_PROBE_VIEWS.includes(fitted.view));
    const probeVectors = views.joinColumns(
      signatures.length,
      probes.map(({ vectors }) => vectors),
    );
    const uprightness =
      probeVectors.columns > 0 ? measureUprightness(workspace, signatures, probeVectors) : 1;
    const usedViews = task.sampledViews.filter(
      ({ fitted }) => uprightness > 0 || !VIEWS[fitted.view].isOriented,
    );
    const weighted = usedViews.map(({ fitted }) => ({
      ...fitted,
      weight: fitted.weight * (VIEWS[fitted.view].isOriented ? uprightness : 1),
    }));
    const { vectors, profiles } = joinViews(signatures.length, weighted, usedViews);
    const novelty = fitNovelty(workspace, profiles);
    const extraVectors = unpackByteTable(task.extraVectors);
    const vectorView = fitVectorView(workspace, extraVectors);
    return {
      views: weighted,
      vectorView,
      novelty,
      vectors: appendVectorView(workspace, vectors, extraVectors, vectorView),
      novelties: computeNovelties(workspace, profiles, novelty),
    };
  });
}

export function fitEmbedding({
  vectors,
  ...options
}: { vectors: Matrix } & embedding.EmbeddingOptions): embedding.Embedding {
  return withWorkspace((workspace) => embedding.fitEmbedding(workspace, vectors, options));
}

export function fitSimilarDistance({
  vectors,
  novelties,
  coverage,
}: {
  vectors: Matrix;
  novelties: Float32Array;
  coverage: number;
}): number {
  return withWorkspace((workspace) =>
    calibration.fitSimilarDistance(workspace, vectors, novelties, coverage),
  );
}

export interface EncodedImages {
  readonly sketches: Sketches;
  readonly copyCodes: Uint32Array;
}

export function encodeSignatures(
  task: Record<'projection' | 'signatures' | 'extraVectors', ByteTable>,
): EncodedImages {
  const encoder = getOrDeserialize(task.projection, (fitted: Projection) => new SketchEncoder(fitted));
  const signatures = unpackByteTable(task.signatures);
  return {
    sketches: encoder.encodeSignatures(signatures, unpackByteTable(task.extraVectors)),
    copyCodes: computeCopyCodes(signatures),
  };
}
