import { open } from 'node:fs/promises';
import { tryLock } from 'fs-native-extensions';

export type Unlock = () => Promise<void>;

/** Locks a file, or returns undefined if another process holds it. The system releases the lock on any exit. */
export async function lockFile(path: string, { shared = false } = {}): Promise<Unlock | undefined> {
  const file = await open(path, 'a+');
  if (tryLock(file.fd, { shared })) return () => file.close();
  await file.close();
  return undefined;
}
