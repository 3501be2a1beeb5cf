/** What an import learns of an image for sorting, filtering and audits. It is stored as a feature, in JSON. */
import { parseMeasure, type Measure, type Raster } from '@kolmo/distance';
import type { Size } from '../base/region.js';
import type { CaptureInfo } from './exif.js';
import { computeQualityScores, type QualityScores } from './quality.js';

/** The size is that of the upright image. */
type FileInfo = Size & CaptureInfo;
export type Inspection = QualityScores & FileInfo;

const KEY = 'inspection/2';

export function encodeInspection(raster: Raster, fileInfo: FileInfo): Uint8Array {
  const json = JSON.stringify({ ...computeQualityScores(raster), ...fileInfo }, (_, value: unknown) =>
    typeof value === 'number' ? Number(value.toFixed(6)) : value,
  );
  return Buffer.from(json);
}

export function decodeInspection(feature: Uint8Array): Inspection {
  return JSON.parse(new TextDecoder().decode(feature)) as Inspection;
}

/** It is in no registry, so its spec is its key. It is a measure only so that feature loaders take it. A decoder adds the file's size and EXIF. */
export const inspectionMeasure: Measure = {
  ...parseMeasure('random'),
  spec: KEY,
  feature: {
    input: 'raster',
    key: KEY,
    size: 'working',
    extract: (raster) => encodeInspection(raster, { width: raster.width, height: raster.height }),
  },
};
