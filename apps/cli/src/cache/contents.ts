import type { Measure } from '@kolmo/distance';
import { type FoundFile, type Region, stampAcrossMoves } from '@kolmo/imaging';
import { Progress } from '../terminal/progress.js';
import { splitIntoDecodeBatches, type FeatureCache } from './features.js';

/** What a file held when it had this stamp: a hash for each region, or the reason why it is no image. */
export type Content = { stamp: string } & ({ hashes: string[] } | { reason: string; transient: boolean });

const SAVE_MILLISECONDS = 5000;
/** Each save writes the whole list, so a long list is saved more rarely: reading takes this many times as long. */
const READING_PER_SAVING = 50;

/** Gives each file's content by key, and sees that its features are cached. It reads only what has changed. */
export async function readContents(
  files: readonly FoundFile[],
  regions: readonly (Region | undefined)[],
  measures: readonly Measure[],
  cache: FeatureCache,
): Promise<Map<string, Content>> {
  const name = cache.name('contents');
  const before = cache.directory.readValue<Map<string, Content>>(name) ?? new Map<string, Content>();
  const contents = new Map<string, Content>();
  for (const { key, stamp } of files) {
    const content = before.get(key);
    if (content?.stamp === stamp && !('reason' in content && content.transient)) contents.set(key, content);
  }

  const lacks = ({ key }: FoundFile, measure: Measure): boolean => {
    const content = contents.get(key);
    const store = cache.getSegments(measure.feature);
    return !content || ('hashes' in content && !content.hashes.every((hash) => store.has(hash)));
  };

  async function analyse(label: string, todo: FoundFile[], wanted: readonly Measure[]): Promise<void> {
    let due = performance.now() + SAVE_MILLISECONDS;
    await Progress.during(label, todo.length * regions.length, async (progress) => {
      for (const chunk of splitIntoDecodeBatches(todo, wanted, regions.length)) {
        const sources = chunk.flatMap(({ path }) => regions.map((region) => ({ path, region })));
        const results = await cache.analyseSources(sources, wanted, (count) => progress.advance(count));
        for (const [index, { key, stamp }] of chunk.entries()) {
          const parts = results.slice(index * regions.length, (index + 1) * regions.length);
          const refusal = parts.find((part) => 'reason' in part);
          const hashes = parts.flatMap((part) => ('hash' in part ? [part.hash] : []));
          const transient = refusal?.code === 'UNREADABLE_FILE';
          contents.set(key, refusal ? { stamp, reason: refusal.reason, transient } : { stamp, hashes });
        }
        const now = performance.now();
        if (now < due) continue;
        cache.directory.writeValue(name, contents);
        due = now + Math.max(SAVE_MILLISECONDS, READING_PER_SAVING * (performance.now() - now));
      }
    });
    if (todo.length > 0) cache.directory.writeValue(name, contents);
  }

  // A file that seems only to have moved is hashed, and then needs no decoding.
  const unknown = files.filter(({ key }) => !contents.has(key));
  if (unknown.length > 0) {
    const stamps = new Set([...before.values()].map(({ stamp }) => stampAcrossMoves(stamp)));
    const moved = unknown.filter(({ stamp }) => stamps.has(stampAcrossMoves(stamp)));
    await analyse('Checking files', moved, []);
  }
  const todo = files.filter((file) => measures.some((measure) => lacks(file, measure)));
  const wanted = measures.filter((measure) => todo.some((file) => lacks(file, measure)));
  await analyse('Reading images', todo, wanted);
  return contents;
}
