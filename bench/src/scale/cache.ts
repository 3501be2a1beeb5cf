import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const FOLDER = join(tmpdir(), 'kolmo-bench-cache');

/** The path of a file or folder that takes long to make, and is kept between runs. `make` fills the path it is given. */
export async function cached(name: string, make: (path: string) => Promise<unknown>): Promise<string> {
  const path = join(FOLDER, name.replaceAll('/', '-'));
  if (existsSync(path)) return path;
  const unfinished = `${path}.${process.pid}`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await make(unfinished);
    await rename(unfinished, path);
  } finally {
    await rm(unfinished, { recursive: true, force: true });
  }
  return path;
}
