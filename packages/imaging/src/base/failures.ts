import { getSystemErrorMap } from 'node:util';
import { KolmoError } from '@kolmo/core';

export function invalidImage(message: string): KolmoError {
  return new KolmoError('INVALID_IMAGE', message);
}

export function cutShort(): KolmoError {
  return invalidImage('The file is cut short. Copy or export it again.');
}

export function damaged(detail: string): KolmoError {
  return invalidImage(`The image is damaged or cut short (${detail}). Copy or export it again.`);
}

/** Reports the first line of a library's error as damage. */
export function damagedBy(error: unknown): KolmoError {
  const message = error instanceof Error ? error.message : String(error);
  return damaged(message.split('\n')[0].trim());
}

/** For a valid file that uses a feature which no decoder here implements. `variant` is a noun phrase. */
export function unsupportedVariant(variant: string): KolmoError {
  return invalidImage(`Kolmo does not read ${variant}. Convert the file to PNG or to a plain TIFF.`);
}

/** Why a file system call failed, without the absolute path that its message holds. */
export function systemCause(error: unknown): string {
  const { errno = 0, code } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? code ?? 'unknown cause';
}

export function isSystemError(error: unknown): boolean {
  return 'syscall' in Object(error);
}
