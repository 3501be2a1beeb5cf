export {
  matchLabels,
  matchNames,
  matchVectorRows,
  type LabelledKey,
  type LabelPreview,
  type Unmatched,
} from './match.js';
export { SIGNATURE_BYTES } from './formats.js';
export type { JudgementRow, LabelFile, LabelRow } from './label-file.js';
export type { LabelFileOptions } from './parse-labels.js';
export type { ParsedVectors } from './vector-table.js';
export { createQrelsFormatter, toTrecName, type NamedJudgement } from './qrels.js';
export { checkTableSize, getVector, readLabelFile, readList, readVectorTable } from './read.js';
export { writeCsv, type CellValue } from './write-csv.js';
export { writeVectorCsv, writeVectorParquet, type KeyedVector } from './write-vectors.js';
export { TABLE_FORMATS, writeGroups, writeJudgements, writeLabels, type TableFormat } from './write.js';
