import {
  inspectionMeasure,
  viewKey,
  type Analyser,
  type Analysis,
  type Extractor,
  type Refusal,
  type Source,
  type View,
} from '@kolmo/imaging';
import { signatureMeasure } from '@kolmo/search';
import { LRUCache } from 'lru-cache';
import type { Database } from '../../platform/database/database.js';
import { createFeatureStore, readStoredAnalyses } from './feature-repository.js';

/** A file, with its hash if it may have been seen before. */
export interface ExtractionInput {
  source: Source;
  hash?: string;
}

type Outcome = Analysis | Refusal;

/** Exceeds the number of files that an import has in flight. */
const RECENT_CACHE_SIZE = 1024;

/** Extracts and stores signatures. Content that is stored or in flight is not decoded again. */
export class SignatureExtractor {
  readonly #db: Database;
  readonly #analyser: Analyser;
  readonly #extractors: readonly Extractor[];
  /** Covers the interval between extraction and the commit of the image's row. */
  readonly #recent = new LRUCache<string, Promise<Outcome>>({ max: RECENT_CACHE_SIZE });

  /** `extractors` start with the signature's. */
  constructor(
    db: Database,
    analyser: Analyser,
    extractors: readonly Extractor[] = [signatureMeasure, inspectionMeasure],
  ) {
    this.#extractors = extractors;
    this.#db = db;
    this.#analyser = analyser;
  }

  extractSignatures(candidates: readonly ExtractionInput[], view: View): Promise<Outcome[]> {
    const uncached: ExtractionInput[] = [];
    const batch = Promise.resolve().then(() => this.#extractUncached(uncached, view));
    const outcomes = candidates.map((candidate) => {
      const name = candidate.hash && `${candidate.hash} ${viewKey(view)}`;
      const recent = name ? this.#recent.get(name) : undefined;
      if (recent) return recent;
      const position = uncached.push(candidate) - 1;
      const outcome = batch.then((all) => all[position]);
      if (name) this.#recent.set(name, outcome);
      return outcome;
    });
    return Promise.all(outcomes);
  }

  async #extractUncached(candidates: readonly ExtractionInput[], view: View): Promise<Outcome[]> {
    const known = await readStoredAnalyses(
      this.#db,
      candidates.flatMap(({ hash }) => hash ?? []),
      this.#extractors.map(({ feature }) => feature.key),
      view,
    );
    const sources = candidates.filter(({ hash }) => !known.has(hash)).map(({ source }) => source);
    const decoded = await this.#analyser.analyseAll(sources, this.#extractors, view);
    await createFeatureStore(this.#db, view).writeFeatures(
      this.#extractors.map(({ feature }) => feature),
      decoded.filter((outcome) => 'hash' in outcome),
    );
    let next = 0;
    return candidates.map(({ hash }) => known.get(hash) ?? decoded[next++]);
  }
}
