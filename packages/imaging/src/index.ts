export { Analyser, type AnalyserOptions } from './analyser.js';
export type { Analysis, Refusal, Source } from './base/analysis.js';
export { DECODER_VERSION, hasDecodingChanged, REVISED_FORMATS } from './decoder-version.js';
export { type Extractor, miniatureExtractor, tiffExtractor } from './base/extractor.js';
export { decodeEncoderInput } from './encoder-input.js';
export { encodeImages, encodeText } from './encoders/encoder-process.js';
export { isSystemError, systemCause } from './base/failures.js';
export { type ListedObject, listImageObjects } from './folders/object-listing.js';
export { folderLabel, type Skipped } from './folders/names.js';
export {
  contains,
  type FoundFile,
  getFileStamp,
  type Listing,
  listImages,
  type ListOptions,
  OWN_FOLDER_MARK,
  stampAcrossMoves,
} from './folders/walk.js';
export { decodeInspection, type Inspection, inspectionMeasure } from './inspection/feature.js';
export { listZip, readZip, type ZipImage } from './folders/zip.js';
export { checkNameEncoding, isEncodingProblem } from './folders/zip-names.js';
export * from './base/limits.js';
export { splitPage } from './base/pages.js';
export { listPages } from './list-pages.js';
export { checkRegion, type Region, tileRegions } from './base/region.js';
export { checkView, type IntensityWindow, type View, viewKey } from './base/view.js';
