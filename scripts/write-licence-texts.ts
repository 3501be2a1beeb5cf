/** Puts the licences of the dashboard's packages beside its bundle, since minifying drops them from the code. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dashboardPackages, ROOT } from './dependencies.ts';

const sections = dashboardPackages().map(({ name, version, licence, folder }) => {
  const texts = readdirSync(join(ROOT, folder), { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice|thirdparty)/i.test(entry.name))
    .map((entry) => readFileSync(join(ROOT, folder, entry.name), 'utf8').trim());
  return [`${'='.repeat(80)}\n${name} ${version} (${licence})`, ...texts].join('\n\n');
});
writeFileSync(join(ROOT, 'apps/dashboard/out/licences.txt'), sections.join('\n\n') + '\n');
