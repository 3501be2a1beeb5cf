import { readFile } from 'node:fs/promises';
import { openDirectory } from '@kolmo/cli';
import { type EvaluationImage, type Protocol, convertRowsToImages } from '@kolmo/evaluation';
import { matchLabels, readLabelFile, readVectorTable } from '@kolmo/tables';
import { folderLabel } from '@kolmo/imaging';
import { dataset } from '../common/harness.js';
import type { Data } from './study.js';

/** A folder's images with their folders as classes, in order of content hash, so that the first n are a fair sample. */
export async function folderData(name: string, protocol: Protocol): Promise<Data> {
  const directory = await openDirectory(dataset(name));
  const images = directory.images
    .map(({ id, path, hash }) => ({ id, name: path, hash, labels: [folderLabel(path)!] }))
    .sort((a, b) => a.hash.localeCompare(b.hash, 'en'));
  return { images, load: directory.load, protocol, close: () => directory.close() };
}

export async function tableData(name: string, protocol: Protocol): Promise<Data> {
  return { ...convertRowsToImages(await readVectorTable(await readFile(dataset(name)))), protocol };
}

export async function withLabelFile(
  images: readonly EvaluationImage[],
  name: string,
): Promise<EvaluationImage[]> {
  const preview = await matchLabels(
    await readLabelFile(await readFile(dataset(name))),
    images.map((image) => image.name),
  );
  const labels = new Map(preview.images.map(({ key, labels }) => [key, labels]));
  return images.map((image) => ({ ...image, labels: labels.get(image.name) ?? [] }));
}

/** All images of the first `count` classes whose size `accept` takes. */
export function firstClasses(
  images: readonly EvaluationImage[],
  count: number,
  accept: (size: number) => boolean = () => true,
): EvaluationImage[] {
  const classes = new Map<string, EvaluationImage[]>();
  for (const image of images) classes.set(image.labels[0], [...(classes.get(image.labels[0]) ?? []), image]);
  return [...classes.values()]
    .filter((members) => accept(members.length))
    .slice(0, count)
    .flat();
}
