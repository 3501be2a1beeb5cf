import { invalidInput } from '../common/errors.js';
import { MIN_ADMIN_KEY_LENGTH } from '../common/limits.js';
import { getAdminKeyPath, readAdminKey } from '../common/paths.js';
import { randomKey } from '../common/secrets.js';
import { writeDurably } from '../files/durable.js';

/** The configured key, or else the one in the data directory, which is generated at the first start. */
export async function resolveAdminKey(dataDir: string, input: string | undefined): Promise<string> {
  const existing = input?.trim() || (await readAdminKey(dataDir));
  if (existing && /[^ -~]/.test(existing)) {
    throw invalidInput(
      'The admin key travels in a header, so it can hold only ASCII letters, digits and signs.',
    );
  }
  if (existing && existing.length < MIN_ADMIN_KEY_LENGTH) {
    const source = input?.trim() ? 'KOLMO_ADMIN_KEY' : getAdminKeyPath(dataDir);
    throw invalidInput(
      `The admin key in ${source} needs at least ${MIN_ADMIN_KEY_LENGTH} characters, but has ${existing.length}. Use a random one, such as the output of "openssl rand -hex 24", or remove it to have one generated.`,
    );
  }
  if (existing) return existing;
  const key = randomKey();
  await writeDurably(getAdminKeyPath(dataDir), Buffer.from(`${key}\n`));
  return key;
}
