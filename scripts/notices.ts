/** The lists that end NOTICES.md. They name no versions, so only a new package or licence changes them. */
import { join } from 'node:path';
import { dashboardPackages, installedPackages, ROOT, type Dependency } from './dependencies.ts';

export const NOTICES_FILE = join(ROOT, 'NOTICES.md');
const MARK = '<!-- `npm run notices` writes the rest from package-lock.json. -->';

function byLicence(dependencies: Dependency[]): string[] {
  return [...new Set(dependencies.map(({ licence }) => licence))].sort().map((licence) => {
    const names = new Set(dependencies.flatMap((one) => (one.licence === licence ? `\`${one.name}\`` : [])));
    return `- **${licence}**: ${[...names].join(', ')}`;
  });
}

export function withLists(page: string): string {
  return [
    page.slice(0, page.indexOf(MARK)) + MARK,
    '## Installed with Kolmo',
    byLicence(installedPackages()).join('\n'),
    '## Used to make the dashboard',
    byLicence(dashboardPackages()).join('\n') + '\n',
  ].join('\n\n');
}
