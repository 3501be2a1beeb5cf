/** The argument of `--labels`: a file, or a directory with an annotation file for each image. */
import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { KolmoError } from '@kolmo/core';
import { checkTableSize, type LabelFile, type LabelFileOptions, readLabelFile } from '@kolmo/tables';
import { bundleAnnotations, CLASS_LIST_NAME } from '@kolmo/tables/bundle';
import { readInput } from './files.js';

async function listFiles(directory: string, recursive: boolean): Promise<string[]> {
  const entries = await readdir(directory, { recursive, withFileTypes: true });
  return entries
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => join(parentPath, name));
}

async function bundleDirectory(directory: string): Promise<Uint8Array> {
  const paths = await listFiles(directory, true);
  const files = paths.map((file) => ({ file, path: relative(directory, file).replaceAll(sep, '/') }));
  // In `labels`, `labels/train` or `train/labels`, YOLO's list of classes is one or two directories up.
  const isYoloDirectory = [directory, dirname(directory)].some((ancestor) =>
    /^labels$/i.test(basename(ancestor)),
  );
  for (const ancestor of isYoloDirectory ? [dirname(directory), dirname(dirname(directory))] : []) {
    if (files.some((file) => CLASS_LIST_NAME.test(file.path))) break;
    const lists = (await listFiles(ancestor, false)).filter((file) => CLASS_LIST_NAME.test(basename(file)));
    files.push(...lists.map((file) => ({ file, path: basename(file) })));
  }
  return bundleAnnotations(
    files.map(({ file, path }) => ({ path, read: () => readFile(file) })),
    (byteCount) => checkTableSize('labels', byteCount),
  );
}

/** `bytes` is what a server takes for the same labels: the file, or a zip archive of the directory's annotations. */
export async function readLabelInput(
  path: string,
  options: LabelFileOptions,
): Promise<LabelFile & { bytes: Uint8Array }> {
  const parse = async (bytes: Uint8Array): Promise<LabelFile & { bytes: Uint8Array }> => ({
    ...(await readLabelFile(bytes, { ...options, name: basename(path) })),
    bytes,
  });
  const readDirectory = (directory: string): ReturnType<typeof parse> =>
    readInput(path, parse, 'labels', () => bundleDirectory(resolve(directory)));
  if ((await stat(path).catch(() => undefined))?.isDirectory()) return readDirectory(path);
  // A YOLO list of classes stands for its data set, unless it is a table with such a name.
  if (/\.ya?ml$/i.test(path)) return readDirectory(dirname(path));
  return readInput(path, parse).catch((error: unknown) => {
    const isClassList =
      error instanceof KolmoError && error.code === 'INVALID_TABLE' && CLASS_LIST_NAME.test(basename(path));
    if (!isClassList) throw error;
    return readDirectory(dirname(path)).catch((cause: unknown) => {
      throw cause instanceof KolmoError
        ? new KolmoError(cause.code, `${error.message} As a list of YOLO classes: ${cause.message}`)
        : cause;
    });
  });
}
