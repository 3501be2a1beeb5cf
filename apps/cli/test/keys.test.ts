import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createTestDirectory, kolmo, kolmoJson, serve } from './kolmo.js';

async function viewer(url: string, key: string) {
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: `Bearer ${key}` },
    body: JSON.stringify({ query: '{ viewer { name role } }' }),
  });
  return response.ok ? JSON.parse(await response.text()).data.viewer : response.status;
}

test('keys are managed through the server that holds the data directory, and without it once it stops', async () => {
  const dataDir = ['--data-dir', createTestDirectory()];
  const first = await serve(dataDir);
  let ada, listed;
  try {
    ada = (await kolmo(['keys', 'create', 'Ada', '--role', 'curator', ...dataDir])).stdout.trim();
    expect(await viewer(first.url, ada)).toEqual({ name: 'Ada', role: 'CURATOR' });
    const unknown = await kolmo(['keys', 'create', 'app', '--collection', 'nope', ...dataDir]);
    expect(unknown).toMatchObject({ status: 1, stderr: expect.stringContaining('no collection "nope"') });
    listed = await kolmoJson(['keys', ...dataDir]);
    expect(listed.keys).toMatchObject([{ name: 'Ada', role: 'curator', collections: null }]);
  } finally {
    await first.stop();
  }

  expect(await kolmoJson(['keys', 'list', ...dataDir])).toEqual(listed);
  const app = await kolmoJson(['keys', 'create', 'app', ...dataDir]);
  expect((await kolmo(['keys', 'revoke', 'Ada', ...dataDir])).status).toBe(0);

  const second = await serve(dataDir);
  try {
    expect(await viewer(second.url, app.secret)).toEqual({ name: 'app', role: 'READER' });
    expect(await viewer(second.url, ada)).toBe(401);
  } finally {
    await second.stop();
  }
});

test('a mistyped data directory is not made into a new installation', async () => {
  const dataDir = join(createTestDirectory(), 'typo');
  const { status, stderr } = await kolmo(['keys', 'create', 'app', '--data-dir', dataDir]);
  expect([status, existsSync(dataDir)]).toEqual([1, false]);
  expect(stderr).toContain('has no database');
});
