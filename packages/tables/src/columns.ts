import { getCellText, type TableCell } from './cells.js';

export type ColumnRole = 'file' | 'label' | 'group' | 'query' | 'grade';

/** The names by which each column is known, without case, spaces or punctuation. An earlier one wins. */
const NAMES: Record<ColumnRole, string> = {
  file: 'key path filepath imagepath relativepath file filename image imagefile imagename img picture photo files images result document doc docid docno imageid name id',
  label:
    'label labels class classes classname labelname category categories tag tags keyword keywords annotation annotations target',
  group: 'group groups groupid querygroup specimen',
  query: 'query isquery queryimage queryfile queryid qid topic',
  grade: 'grade relevance rel relevant judgement judgment score',
};

const ROLES = new Map(
  Object.entries(NAMES).flatMap(([role, names]) =>
    names.split(' ').map((name, rank) => [name, { role: role as ColumnRole, rank }]),
  ),
);

const IMAGE_NAME =
  /\.(jpe?g|jfif|png|webp|avif|hei[cf]|gif|tiff?|bmp|p[bgpn]m|jp2|j2k|jxl|dcm|dng|cr[23]|nef|arw|raf|orf|rw2|pef)(#page=\d+)?(#\d+,\d+)?$/i;

export function isImageName(cell: TableCell | undefined): boolean {
  return IMAGE_NAME.test(getCellText(cell));
}

function lookUpColumnName(cell: TableCell | undefined): { role: ColumnRole; rank: number } | undefined {
  const name = getCellText(cell)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\(.{0,40}\)$/, '')
    .replace(/[^\p{L}\p{N}]/gu, '');
  // Numbered columns, label1, label2 and so on, hold one label each.
  const numbered = ROLES.get(name.replace(/\d{1,3}$/, ''));
  return ROLES.get(name) ?? (numbered?.role === 'label' ? numbered : undefined);
}

export function isColumnName(cell: TableCell | undefined): boolean {
  return lookUpColumnName(cell) !== undefined;
}

/** Row numbers as people and pandas name them, and names that end in the word "id". */
const ROW_NUMBER = /^(#|index|idx|row|row[ _]?(id|no|number)|no\.|nr\.?|unnamed: \d+|level_0)$|[\s_.-]id$/i;

/** Whether a column of this name identifies or classifies its rows, so that its numbers are no measurements. */
export function isIdentifierName(name: string): boolean {
  const role = lookUpColumnName(name)?.role;
  return (
    role === 'file' ||
    role === 'label' ||
    role === 'group' ||
    ROW_NUMBER.test(name) ||
    /[a-z]I[dD]$/.test(name)
  );
}

/** The columns of a header that have this role under its best name. */
export function findColumns(role: ColumnRole, header: readonly TableCell[]): number[] {
  const ranks = Array.from(header, (cell) => lookUpColumnName(cell)).map((known) =>
    known?.role === role ? known.rank : Infinity,
  );
  const best = ranks.reduce((minRank, rank) => Math.min(minRank, rank), Infinity);
  return best === Infinity ? [] : ranks.flatMap((rank, column) => (rank === best ? [column] : []));
}
