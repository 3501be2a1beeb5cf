// TREC qrels: "query iteration image grade" on each line. White space separates the fields, so names escape theirs.
// They escape "#" too, which starts a comment for trec_eval 10. trec_eval reads a grade with atol, so grades that
// are not integers are scaled, and the iteration field, which it ignores, holds the exact grade as "grade=0.5".
import type { TableRow } from './table.js';

export interface NamedJudgement {
  query: string;
  file: string;
  grade: number;
}

const ESCAPE = /%(?:0[9A-D]|2[035]|C2%A0|E2%80%[8A][\dA-F]|E1%9A%80|E2%81%9F|E3%80%80|EF%BB%BF)/g;
const LINE = /^\S+\s+(?:Q0|[\d.]+|grade=\S+)\s+\S+\s+-?\d+(?:\.\d+)?$/i;
const EXACT_GRADE_PREFIX = 'grade=';
/** trec_eval allocates and scans an entry for every level up to the highest grade. */
const MAX_SCALED_GRADE = 10_000;

export function toTrecName(name: string): string {
  return name.replace(ESCAPE, (escape) => `%25${escape.slice(1)}`).replace(/[\s#]/g, encodeURIComponent);
}

/** The smallest factor that makes every grade an integer, or else the one that rounds them most finely. */
function findGradeScale(grades: readonly number[]): number {
  const maxGrade = grades.reduce((max, grade) => Math.max(max, Math.abs(grade)), 0);
  for (let scale = 2; scale * Math.max(1, maxGrade) <= MAX_SCALED_GRADE; scale++)
    if (grades.every((grade) => Math.round(grade * scale) / scale === grade)) return scale;
  return MAX_SCALED_GRADE / maxGrade;
}

/** Returns the function that formats a line of a file with these `grades`. A common factor changes no metric. */
export function createQrelsFormatter(grades: Iterable<number>): (judgement: NamedJudgement) => string {
  const distinctGrades = [...new Set(grades)];
  const scale = distinctGrades.every(Number.isSafeInteger) ? undefined : findGradeScale(distinctGrades);
  return ({ query, file, grade }) => {
    const iteration = scale === undefined ? 0 : `${EXACT_GRADE_PREFIX}${grade}`;
    // Rounding must not make a relevant image irrelevant.
    const level = scale === undefined ? grade : Math.round(grade * scale) || Math.sign(grade);
    return `${toTrecName(query)} ${iteration} ${toTrecName(file)} ${level}\n`;
  };
}

export function looksLikeQrels(text: string): boolean {
  const lines = text
    .slice(0, 4096)
    .split(/[\r\n]+/)
    .map((line) => line.trim());
  return LINE.test(lines.find((line) => !isComment(line)) ?? '');
}

function isComment(line: string): boolean {
  return line === '' || (line.startsWith('#') && !LINE.test(line));
}

/** The lines as rows of query, image and grade. `onMalformedLine` gets the first line that has not four fields. */
export function parseQrelsRows(
  text: string,
  onMalformedLine: (line: number, fields: number) => never,
): TableRow[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const fields = line.trim().split(/\s+/);
    if (isComment(line.trim())) return [];
    if (fields.length !== 4) onMalformedLine(index + 1, fields.length);
    const [query, iteration, file, level] = fields.map((field) => field.replace(ESCAPE, decodeURIComponent));
    const grade = iteration.startsWith(EXACT_GRADE_PREFIX)
      ? iteration.slice(EXACT_GRADE_PREFIX.length)
      : level;
    return [{ line: index + 1, cells: [[query], [file], [grade]] }];
  });
}
