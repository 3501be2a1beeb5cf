/** One page of a stack is named like a file, by a suffix on the file's path or key. */
import { hash } from 'node:crypto';

const PAGE_SUFFIX = /#page=([1-9]\d{0,8})$/;

/** `page` counts from 1. */
export function appendPage(path: string, page: number): string {
  return `${path}#page=${page}`;
}

export function splitPage(path: string): { filePath: string; page?: number } {
  const match = PAGE_SUFFIX.exec(path);
  return match ? { filePath: path.slice(0, match.index), page: Number(match[1]) } : { filePath: path };
}

/** The content hash of a page, or of the whole file if `page` is undefined. */
export function computePageHash(fileHash: string, page: number | undefined): string {
  return page === undefined ? fileHash : hash('sha256', appendPage(fileHash, page));
}
