import { measures, parseMeasure } from '@kolmo/distance';

/** As in `pixels/1/64/grey/h`. */
const BUILT_IN_KEY = /^(?<family>[^/ ]+)\/(?<version>\d+)(\/\S*)?$/;
/** The key that a user's measure declares, then its name, its option values and the revision of its file. */
const USER_KEY = / (?<revision>[\da-f]{12})$/;

/**
 * Returns a test for feature keys that a loaded measure has superseded: a lower version of a built-in feature, or
 * another revision of a loaded measure file. An unknown key is not outdated, since it may belong to a newer
 * replica or to a measure file that this process was started without.
 */
export function createOutdatedKeyTest(): (key: string) => boolean {
  const versions = new Map<string, number>();
  const revisions = new Map<string, string>();
  for (const { name } of measures) {
    const { key } = parseMeasure(name).feature;
    const builtIn = BUILT_IN_KEY.exec(key)?.groups;
    if (builtIn) versions.set(builtIn.family, Number(builtIn.version));
    const revision = USER_KEY.exec(key)?.groups?.revision;
    if (revision) revisions.set(name, revision);
  }
  const loadedRevisions = new Set(revisions.values());
  return (key) => {
    const builtIn = BUILT_IN_KEY.exec(key)?.groups;
    if (builtIn) return Number(builtIn.version) < (versions.get(builtIn.family) ?? 0);
    const revision = USER_KEY.exec(key)?.groups?.revision;
    const words = key.split(' ').slice(1, -1);
    return !!revision && !loadedRevisions.has(revision) && words.some((word) => revisions.has(word));
  };
}
