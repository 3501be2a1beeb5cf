import { parseMeasure } from '@kolmo/distance';
import { Analyser, folderLabel, listImages, type Source, type View } from '@kolmo/imaging';
import type { Entry, FeatureLoader } from '@kolmo/search';
import { dataset } from './harness.js';

export interface LabelledImage extends Entry {
  readonly name: string;
  readonly labels: readonly string[];
  readonly signature: Uint8Array;
}

/** Images in the order of their content hashes, with ids from 1 on, and a loader of their signatures. */
export interface ImageSet {
  readonly images: readonly LabelledImage[];
  readonly load: FeatureLoader;
}

export async function analyseSet(
  files: readonly { key: string; source: Source }[],
  view?: View,
): Promise<ImageSet> {
  const analyser = new Analyser();
  const results = await analyser
    .analyseAll(
      files.map(({ source }) => source),
      [parseMeasure('auto')],
      view,
    )
    .finally(() => analyser.close());
  const images = results
    .map((result, at) => {
      const { key } = files[at];
      if (!('hash' in result)) throw new Error(`${key}: ${result.reason}`);
      return {
        name: key,
        labels: [folderLabel(key) ?? ''],
        hash: result.hash,
        signature: result.features[0],
      };
    })
    .sort((a, b) => (a.hash < b.hash ? -1 : 1))
    .map((image, at) => ({ ...image, id: at + 1 }));
  return { images, load: (_, ids) => Promise.resolve(ids.map((id) => images[id - 1].signature)) };
}

const opened = new Map<string, Promise<ImageSet>>();

/** A public set whose sub-folders are its classes. It is decoded once a process. */
export function publicSet(name: string): Promise<ImageSet> {
  const set =
    opened.get(name) ??
    listImages(dataset(name)).then(({ files }) =>
      analyseSet(files.map(({ key, path }) => ({ key, source: { path } }))),
    );
  opened.set(name, set);
  return set;
}
