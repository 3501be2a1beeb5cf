/** Which packages the product imports, and which ones those bring with them. */
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

interface LockEntry {
  version: string;
  license?: string;
  link?: boolean;
  resolved?: string;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

export interface Dependency {
  name: string;
  version: string;
  licence: string;
  /** From the root, as in `node_modules/pg`. */
  folder: string;
}

const LOCKFILE = readFileSync(join(ROOT, 'package-lock.json'), 'utf8');
export const { packages: LOCKED } = JSON.parse(LOCKFILE) as { packages: Record<string, LockEntry> };

/** An import in TypeScript or CSS, or a call of a `createRequire`. It captures the package's name. */
const IMPORT =
  /(?:^(?:import|export)(?! type )[^;'"]* from |^@?import |(?<!typeof )\bimport\(|import\.meta\.url\)(?:\.resolve)?\(\s*)['"]((?:@[\w-]+\/)?\w[\w.:-]*)[/'"]/gm;

/** The third-party packages that a workspace's source loads. Imports of types alone do not count. */
export function importedBy(workspace: string): string[] {
  const folder = join(ROOT, workspace, 'src');
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.d)\.(tsx?|css)$/.test(file))
    .flatMap((file) =>
      [...readFileSync(join(folder, file), 'utf8').matchAll(IMPORT)].map(([, name]) => name),
    );
  return [...new Set(names)].filter((name) => !isBuiltin(name) && !name.startsWith('@kolmo/')).sort();
}

/** Finds a package as Node does: in the nearest `node_modules` at or above `from`. */
function locate(name: string, from: string): string {
  const folder = posix.join(from, 'node_modules', name);
  if (folder in LOCKED) return LOCKED[folder].link ? LOCKED[folder].resolved! : folder;
  if (from === '.') throw new Error(`${name} is not in package-lock.json. Run npm install.`);
  return locate(name, posix.dirname(from));
}

function closure(starts: string[], needs: (entry: LockEntry) => string[]): Dependency[] {
  const folders = new Set(starts);
  for (const folder of folders) for (const name of needs(LOCKED[folder])) folders.add(locate(name, folder));
  return [...folders]
    .filter((folder) => folder.includes('node_modules/'))
    .map((folder) => ({
      name: folder.split('node_modules/').at(-1),
      version: LOCKED[folder].version,
      licence: LOCKED[folder].license ?? 'not stated',
      folder,
    }))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
}

function required({ dependencies, peerDependencies = {}, peerDependenciesMeta = {} }: LockEntry): string[] {
  const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta[name]?.optional);
  return [...Object.keys(dependencies ?? {}), ...peers];
}

/** What npm installs with Kolmo, on any platform. */
export function installedPackages(): Dependency[] {
  const starts = required(LOCKED['']).map((name) => locate(name, '.'));
  return closure(starts, (entry) => [...required(entry), ...Object.keys(entry.optionalDependencies ?? {})]);
}

/** What the dashboard's bundle draws on. The bundlers leave some of it out. */
export function dashboardPackages(): Dependency[] {
  // fflate comes with @kolmo/tables/bundle.
  const starts = [...importedBy('apps/dashboard'), 'fflate'].map((name) => locate(name, 'apps/dashboard'));
  return closure(starts, required).filter(({ name }) => !name.startsWith('@types/'));
}
