import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { writeFiles } from './support/pictures.js';
import { blankStore } from './support/store.js';

test('after a kill in its first start the database opens, syncs each commit, checkpoints and vacuums', async () => {
  const store = await blankStore({ embedded: true });
  try {
    await writeFiles(store.folder, { 'database.kolmo-draft/PG_VERSION': 'half written' });
    const probe = fileURLToPath(new URL('support/embedded-probe.js', import.meta.url));
    const output = execFileSync(process.execPath, ['--liftoff-only', probe, join(store.folder, 'database')]);
    expect(JSON.parse(output.toString())).toEqual({
      commitSyncedLog: true,
      checkpointed: true,
      reltuples: 1005,
    });
  } finally {
    await store.remove();
  }
});
