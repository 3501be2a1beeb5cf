import { splitPage } from './pages.js';
import type { Region } from './region.js';
import type { View } from './view.js';

/** A `path` that ends in `#page=N` names one page of a stack. */
export type Source = ({ path: string } | { bytes: Uint8Array }) & {
  region?: Region;
  /** The content hash that the file or page must have. Otherwise the source is refused with UNREADABLE_FILE. */
  expectedHash?: string;
};

export interface Analysis {
  /** SHA-256 of the bytes, in hexadecimal; for a page or a region, of that hash and the page or region. */
  hash: string;
  /** Of the upright image, or of the region. */
  width: number;
  height: number;
  byteSize: number;
  format: string;
  /** What the user may want to know, such as that only the first frame was read. */
  notes: string[];
  /** One for each measure. */
  features: Uint8Array[];
}

/** Why a source has no analysis. `code` is INVALID_IMAGE, LIMIT_EXCEEDED, UNREADABLE_FILE or DECODER_CRASHED. */
export interface Refusal {
  reason: string;
  code: string;
}

/** What crosses to a decoder. Measures hold functions, so they travel as their specs. */
export interface AnalysisTask {
  sources: readonly Source[];
  specs: readonly string[];
  view?: View;
}

export interface ThumbnailTask {
  source: Source;
  side: number;
  view?: View;
}

export interface HashTask {
  paths: readonly string[];
}

export interface PageCountTask {
  stackPath: string;
}

export type Request = AnalysisTask | ThumbnailTask | HashTask | PageCountTask;

export function sameFile(a: Source, b: Source): boolean {
  if ('bytes' in a) return 'bytes' in b && a.bytes === b.bytes;
  return 'path' in b && splitPage(a.path).filePath === splitPage(b.path).filePath;
}
