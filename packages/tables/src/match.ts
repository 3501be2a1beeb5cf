import { TimeSlicer } from '@kolmo/core';
import { KeyMatcher } from './key-matcher.js';
import type { LabelFile, LabelRow } from './label-file.js';
import { matchSidecars } from './match-sidecars.js';
import type { NamedJudgement } from './qrels.js';
import { describeSpellings, chooseSpellings } from './spelling.js';
import { createTableError } from './table.js';
import type { ParsedVectors } from './vector-table.js';

/** The rows that name no image, or more than one. They are left out. */
export interface Unmatched {
  unknown: { line: number; file: string }[];
  ambiguous: { line: number; file: string; candidates: string[] }[];
}

export interface LabelledKey {
  key: string;
  labels: string[];
  group?: string;
}

/** What importing a label file would do. Nothing has been written. */
export interface LabelPreview extends Unmatched {
  /** One entry an image, with the labels of all its rows. */
  images: LabelledKey[];
  /** The `group` column read as query groups, in which an image may occur several times. */
  groups: { name: string; members: string[]; queries?: string[] }[];
  /** `query` and `file` are keys. */
  judgements: NamedJudgement[];
  /** Rows that give an image a second group, or a pair a second grade. The first one is kept. */
  conflicts: { line: number; file: string; reason: string }[];
  notes: string[];
}

const MAX_CANDIDATES = 10;

/** The key of each name, or undefined where the name is listed as unknown or ambiguous. */
export async function matchNames(
  names: readonly { line: number; file: string }[],
  keys: Iterable<string>,
): Promise<Unmatched & { keys: (string | undefined)[] }> {
  const timeSlicer = new TimeSlicer();
  const matcher = await KeyMatcher.create(keys);
  const matches = await timeSlicer.map(names, ({ file }) => matcher.match(file));
  // train/1.jpg and test/1.jpg both end in the key 1.jpg, and at most one of them means it.
  const prefixByKey = new Map<string, string>();
  const ambiguousKeys = new Set<string>();
  await timeSlicer.forEach(matches, ({ keys: [key], removedPrefix }) => {
    if (!prefixByKey.has(key)) prefixByKey.set(key, removedPrefix);
    else if (prefixByKey.get(key) !== removedPrefix) ambiguousKeys.add(key);
  });
  const unmatched: Unmatched = { unknown: [], ambiguous: [] };
  const found = await timeSlicer.map(matches, ({ keys: candidates, removedPrefix }, index) => {
    const { line, file } = names[index];
    if (candidates.length === 1 && !(removedPrefix && ambiguousKeys.has(candidates[0]))) return candidates[0];
    if (candidates.length === 0) unmatched.unknown.push({ line, file });
    else unmatched.ambiguous.push({ line, file, candidates: candidates.slice(0, MAX_CANDIDATES) });
    return undefined;
  });
  return { ...unmatched, keys: found };
}

/** Maps each of `keys` to the row that names it. `names` has one entry per row. Two rows for one key are an error. */
export async function matchVectorRows(
  { lines }: ParsedVectors,
  names: readonly string[],
  keys: Iterable<string>,
): Promise<Unmatched & { rowByKey: Map<string, number> }> {
  const { keys: matchedKeys, ...unmatched } = await matchNames(
    names.map((file, row) => ({ line: lines[row], file })),
    keys,
  );
  const rowByKey = new Map<string, number>();
  await new TimeSlicer().forEach(matchedKeys, (key, row) => {
    if (key === undefined) return;
    const firstRow = rowByKey.getOrInsert(key, row);
    if (firstRow !== row)
      throw createTableError(
        `Lines ${lines[firstRow]} and ${lines[row]} both give a vector for "${key}". Keep one.`,
      );
  });
  return { ...unmatched, rowByKey };
}

export interface SpellingOptions {
  /** The labels that the collection has already. */
  readonly known?: readonly string[];
  /** Keeps labels apart that differ only in letter case. */
  readonly keepCase?: boolean;
}

/** Replaces each row of a sidecar with a row for each of its images, or lists it in `unmatched`. */
async function resolveSidecars(
  rows: LabelRow[],
  keys: Iterable<string>,
  unmatched: Unmatched,
): Promise<LabelRow[]> {
  if (!rows.at(0)?.sidecar) return rows;
  const timeSlicer = new TimeSlicer();
  const resolved: LabelRow[] = [];
  const matches = await matchSidecars(rows, await KeyMatcher.create(keys), timeSlicer);
  await timeSlicer.forEach(matches, ({ row, keys: candidates, isAmbiguous }) => {
    const location = { line: row.line, file: row.sidecar!.stem };
    if (!candidates) resolved.push(row);
    else if (candidates.length === 0) unmatched.unknown.push(location);
    else if (isAmbiguous)
      unmatched.ambiguous.push({ ...location, candidates: candidates.slice(0, MAX_CANDIDATES) });
    else resolved.push(...candidates.map((file) => ({ ...row, file })));
  });
  return resolved;
}

/** The keys of the pages of each stack, by the key that the whole file would have. */
async function groupPages(keys: ReadonlySet<string>, timeSlicer: TimeSlicer): Promise<Map<string, string[]>> {
  const pages = new Map<string, string[]>();
  await timeSlicer.forEach(keys, (key) => {
    const fileKey = key.replace(/#page=\d+$/, '');
    if (fileKey !== key && !keys.has(fileKey)) pages.getOrInsert(fileKey, []).push(key);
  });
  return pages;
}

/** Matches a label file's rows to the keys of a collection. */
export async function matchLabels(
  { rows: fileRows, judgements, notes }: LabelFile,
  imageKeys: Iterable<string>,
  { known = [], keepCase = false }: SpellingOptions = {},
): Promise<LabelPreview> {
  const timeSlicer = new TimeSlicer();
  const keys = new Set<string>();
  await timeSlicer.forEach(imageKeys, (key) => keys.add(key));
  // A row that names a stack labels all of its pages.
  const pages = await groupPages(judgements.length === 0 ? keys : new Set(), timeSlicer);
  for (const fileKey of pages.keys()) keys.add(fileKey);
  const unmatchedSidecars: Unmatched = { unknown: [], ambiguous: [] };
  const rows = await resolveSidecars(fileRows, keys, unmatchedSidecars);
  const names: { line: number; file: string }[] = [...rows];
  await timeSlicer.forEach(judgements, ({ line, query, file }) =>
    names.push({ line, file: query }, { line, file }),
  );
  const { keys: found, unknown, ambiguous } = await matchNames(names, keys);
  const conflicts: LabelPreview['conflicts'] = [];
  const spellings = chooseSpellings(keepCase ? [] : rows.flatMap(({ labels }) => labels), known);

  const images = new Map<string, { key: string; labels: Set<string>; group?: string }>();
  const groups = new Map<string, { members: Set<string>; queries?: Set<string> }>();
  const addRow = ({ line, file, labels, group, query }: LabelRow, key: string): void => {
    const image = images.get(key) ?? { key, labels: new Set<string>() };
    images.set(key, image);
    for (const label of labels) image.labels.add(spellings.get(label) ?? label);
    if (group === undefined) return;
    if ((image.group ??= group) !== group)
      conflicts.push({ line, file, reason: `It is already in the group "${image.group}".` });
    const members = groups.get(group) ?? { members: new Set<string>() };
    groups.set(group, members);
    members.members.add(key);
    if (query !== undefined) members.queries ??= new Set();
    if (query) members.queries!.add(key);
  };
  await timeSlicer.forEach(rows, (row, index) => {
    const match = found[index];
    if (match !== undefined) for (const key of pages.get(match) ?? [match]) addRow(row, key);
  });

  const pairs = new Map<string, NamedJudgement>();
  await timeSlicer.forEach(judgements, ({ line, grade, file: fileSpelling }, index) => {
    const [query, file] = found.slice(rows.length + 2 * index, rows.length + 2 * index + 2);
    if (query === undefined || file === undefined) return;
    const earlier = pairs.get(`${query}\0${file}`);
    if (!earlier) pairs.set(`${query}\0${file}`, { query, file, grade });
    else if (earlier.grade !== grade)
      conflicts.push({
        line,
        file: fileSpelling,
        reason: `It already has the grade ${earlier.grade} for this query.`,
      });
  });

  return {
    images: await timeSlicer.map(images.values(), (image) => ({ ...image, labels: [...image.labels] })),
    groups: await timeSlicer.map(groups, ([name, { members, queries }]) => ({
      name,
      members: [...members],
      ...(queries && { queries: [...queries] }),
    })),
    judgements: [...pairs.values()],
    unknown: [...unmatchedSidecars.unknown, ...unknown],
    ambiguous: [...unmatchedSidecars.ambiguous, ...ambiguous],
    conflicts,
    notes: [...notes, ...describeSpellings(spellings)],
  };
}
