/** Converts the caller's examples to those of @kolmo/search. */
import { KolmoError } from '@kolmo/core';
import { getVectorSetName } from '@kolmo/distance';
import type { Region, Source } from '@kolmo/imaging';
import { extractExample, type Example } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { BlobContent } from '../../platform/files/blob-store.js';
import { decodeOriginal, ORIGINAL_COLUMNS } from '../images/originals.js';
import { createUnknownImageError, listImageKeys, requireImageId } from '../images/repository.js';
import {
  createEncodedExample,
  createTextExample,
  createVectorExample,
  type VectorContext,
} from './vector-examples.js';

export type ExampleSource = { key: string } | BlobContent | { vector: number[] } | { text: string };

export interface ExampleSources {
  readonly to: ExampleSource;
  /** The region of `to` to search by. */
  readonly region?: Region;
  readonly like?: readonly ExampleSource[];
  readonly unlike?: readonly ExampleSource[];
}

export interface Examples {
  /** `to` comes first. */
  readonly like: Example[];
  readonly unlike: Example[];
  /** The stored image that the region was cut from. */
  readonly exclude: number[];
}

interface ExampleContext extends VectorContext {
  readonly services: Needs<'analyser' | 'db' | 'imageCache' | 'storage' | 'uploads'>;
  readonly collection: Collection;
}

function createImageExample(setting: ExampleContext, source: Source): Promise<Example> {
  const { services, measure, view } = setting;
  if (getVectorSetName(measure) !== undefined) return createEncodedExample(setting, source);
  return extractExample(measure, (measures) => services.analyser.analyse(source, measures, view));
}

async function createRegionExample(
  setting: ExampleContext,
  source: ExampleSource,
  region: Region,
): Promise<{ example: Example; exclude: number[] }> {
  if ('vector' in source || 'text' in source)
    throw invalidInput('A vector or a text has no region. Search by a key or a file.');
  if (!('key' in source))
    return { example: await createImageExample(setting, { ...source, region }), exclude: [] };
  const { services, collection } = setting;
  const id = await requireImageId(services.db, collection, source.key);
  const image = await services.db.prisma.image.findUnique({
    where: { id },
    select: ORIGINAL_COLUMNS,
  });
  const example =
    image &&
    (await decodeOriginal(services, image, (file) => createImageExample(setting, { ...file, region })));
  if (!example) {
    throw new KolmoError(
      'NO_FEATURE',
      `The file of "${source.key}" is gone or has changed, so no region can be cut from it. Put it back, or import its folder again.`,
    );
  }
  return { example, exclude: [id] };
}

async function resolveKeys(
  { services: { db, imageCache }, collection }: ExampleContext,
  keys: string[],
): Promise<Map<string, number>> {
  // Most searches have one key, for which a prepared statement is faster.
  if (keys.length <= 1) {
    return new Map(
      keys.length === 1 ? [[keys[0], await imageCache.requireImageId(collection, keys[0])]] : [],
    );
  }
  const rows = await listImageKeys(db, collection.id, keys);
  return new Map(rows.map(({ id, key }) => [key, id]));
}

async function createWholeExamples(
  setting: ExampleContext,
  sources: readonly ExampleSource[],
): Promise<Example[]> {
  const ids = await resolveKeys(
    setting,
    sources.flatMap((source) => ('key' in source ? source.key.normalize() : [])),
  );
  return Promise.all(
    sources.map(async (source) => {
      if ('bytes' in source || 'path' in source) return createImageExample(setting, source);
      if ('vector' in source) return createVectorExample(setting, source.vector);
      if ('text' in source) return createTextExample(setting, source.text);
      const id = ids.get(source.key.normalize());
      if (id === undefined) throw createUnknownImageError(setting.collection, source.key);
      return { id };
    }),
  );
}

export async function toExamples(setting: ExampleContext, sources: ExampleSources): Promise<Examples> {
  const { to, region, like = [], unlike = [] } = sources;
  const liked = region ? like : [to, ...like];
  const likedKeys = new Set(liked.flatMap((source) => ('key' in source ? source.key.normalize() : [])));
  for (const source of unlike) {
    if ('key' in source && likedKeys.has(source.key.normalize()))
      throw invalidInput(`"${source.key}" is both liked and unliked. Leave it out of one.`);
  }
  const [cut, whole] = await Promise.all([
    region && createRegionExample(setting, to, region),
    createWholeExamples(setting, [...liked, ...unlike]),
  ]);
  return {
    like: [...(cut ? [cut.example] : []), ...whole.slice(0, liked.length)],
    unlike: whole.slice(liked.length),
    exclude: cut?.exclude ?? [],
  };
}
