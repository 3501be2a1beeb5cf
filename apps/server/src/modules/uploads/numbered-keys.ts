/** Keeps both images when an upload's key belongs to other content: the upload gets a key such as `1 (2).jpg`. */
import { posix } from 'node:path';
import { isKeyTooLong } from '../../platform/common/text.js';
import type { Change } from '../images/change.js';
import { readHashes } from '../images/repository.js';

interface Upload {
  key: string;
  analysis: { hash: string };
}

/** How many numbers one statement tries for each key. */
const CANDIDATES_PER_QUERY = 16;

function getNumberedKey(key: string, number: number): string {
  const extension = posix.extname(key);
  return `${key.slice(0, key.length - extension.length)} (${number})${extension}`;
}

function isNumberedKey(candidate: string, key: string): boolean {
  const stemLength = key.length - posix.extname(key).length;
  const number = /^ \((\d+)\)/.exec(candidate.slice(stemLength))?.[1];
  return number !== undefined && candidate === getNumberedKey(key, Number(number));
}

/**
 * Returns a new key for each upload whose key belongs to other content. A numbered key that already has the upload's
 * content is reused, so repeating an upload adds nothing. A key that would exceed the length limit is left out.
 */
export async function assignNumberedKeys(
  change: Change,
  uploads: readonly Upload[],
): Promise<Map<Upload, string>> {
  const numberedKeys = new Map<Upload, string>();
  const reservedKeys = new Set(uploads.map(({ key }) => key));
  const storedHashes = await readHashes(change, [...reservedKeys]);
  let conflicts = uploads.filter(({ key, analysis: { hash } }) => (storedHashes.get(key) ?? hash) !== hash);
  if (conflicts.length === 0) return numberedKeys;
  for (const { key } of conflicts) reservedKeys.delete(key);

  /** Gives each conflict its first candidate that is not reserved, and returns those that got none. */
  const assignFirst = (getCandidates: (upload: Upload) => string[]): Upload[] =>
    conflicts.filter((upload) => {
      const key = getCandidates(upload).find((candidate) => !reservedKeys.has(candidate));
      if (key === undefined) return true;
      reservedKeys.add(key);
      if (!isKeyTooLong(key)) numberedKeys.set(upload, key);
      return false;
    });

  const copies = await change.tx.image.findMany({
    where: {
      collectionId: change.collection.id,
      hash: { in: conflicts.map(({ analysis }) => analysis.hash) },
    },
    select: { key: true, hash: true },
    orderBy: { id: 'asc' },
  });
  const copiesByHash = Map.groupBy(copies, ({ hash }) => hash);
  conflicts = assignFirst(({ key, analysis }) =>
    (copiesByHash.get(analysis.hash) ?? []).flatMap((copy) => (isNumberedKey(copy.key, key) ? copy.key : [])),
  );

  for (let firstNumber = 2; conflicts.length > 0; firstNumber += CANDIDATES_PER_QUERY) {
    const getCandidates = ({ key }: Upload): string[] =>
      Array.from({ length: CANDIDATES_PER_QUERY }, (_, offset) => getNumberedKey(key, firstNumber + offset));
    for (const key of (await readHashes(change, conflicts.flatMap(getCandidates))).keys())
      reservedKeys.add(key);
    conflicts = assignFirst(getCandidates);
  }
  return numberedKeys;
}
