import { lstat } from 'node:fs/promises';
import { getFileStamp } from '@kolmo/imaging';
import pMap from 'p-map';

const STAT_CONCURRENCY = 64;

/** Changed paths. Each is pending until two consecutive checks find the same file version, which excludes partial writes. */
export class SettledPaths {
  /** The file version at the last check, or undefined before the first. */
  readonly #fileVersions = new Map<string, string | undefined>();

  get size(): number {
    return this.#fileVersions.size;
  }

  add(path: string): void {
    this.#fileVersions.set(path, undefined);
  }

  /** Unlike `add`, it does not restart the wait, so frequent listings cannot postpone a path indefinitely. */
  addIfAbsent(path: string): void {
    this.#fileVersions.getOrInsert(path, undefined);
  }

  clear(): void {
    this.#fileVersions.clear();
  }

  /** Removes and returns the paths that have not changed since the previous call. */
  async takeSettled(): Promise<string[]> {
    const settledPaths: string[] = [];
    const checkPath = async (path: string): Promise<void> => {
      const fileVersion = await lstat(path, { bigint: true }).then(getFileStamp, () => 'absent');
      if (fileVersion === this.#fileVersions.get(path) && this.#fileVersions.delete(path))
        settledPaths.push(path);
      else this.#fileVersions.set(path, fileVersion);
    };
    await pMap([...this.#fileVersions.keys()], checkPath, { concurrency: STAT_CONCURRENCY });
    return settledPaths;
  }
}
