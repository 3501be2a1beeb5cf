import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dashboardPackages, importedBy, installedPackages, ROOT } from '../scripts/dependencies.js';
import { NOTICES_FILE, withLists } from '../scripts/notices.js';

const manifest = (folder) => JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));
const thirdParty = (folder) =>
  Object.keys(manifest(folder).dependencies ?? {})
    .filter((name) => !name.startsWith('@kolmo/'))
    .sort();

const USING_THE_ROOT = [
  'packages/core',
  'packages/imaging',
  'packages/index',
  'packages/search',
  'packages/analysis',
  'packages/tables',
  'packages/evaluation',
  'apps/server',
  'apps/cli',
];

test('the root lists the packages that the product imports, and no others', () => {
  expect(thirdParty('.')).toEqual([...new Set(USING_THE_ROOT.flatMap(importedBy))].sort());
});

// npm would copy them into the tarball, with the native code of the machine that packed it.
test.each([...USING_THE_ROOT, 'apps/dashboard'])(
  '%s leaves its run-time dependencies to the root',
  (folder) => {
    expect(thirdParty(folder)).toEqual([]);
  },
);

test("a workspace that names one of the root's dependencies names the same version", () => {
  for (const folder of [...USING_THE_ROOT, 'apps/dashboard', 'packages/distance', 'bench']) {
    const own = { ...manifest(folder).dependencies, ...manifest(folder).devDependencies };
    const shared = thirdParty('.').filter((name) => name in own);
    const versions = (from) => shared.map((name) => `${folder}: ${name} ${from[name]}`);
    expect(versions(own)).toEqual(versions(manifest('.').dependencies));
  }
});

test('nothing that ships is under the GPL, or under no stated licence', () => {
  const shipped = [...installedPackages(), ...dashboardPackages()];
  expect(shipped.filter(({ licence }) => /(?<!L)GPL|not stated/.test(licence))).toEqual([]);
});

test('NOTICES.md is what `npm run notices` writes', () => {
  const page = readFileSync(NOTICES_FILE, 'utf8');
  expect(page).toBe(withLists(page));
});
