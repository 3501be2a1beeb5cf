/** Bundles the command line with Kolmo's packages, since loading their 300 modules took longer than a cached search. */
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type Plugin } from 'esbuild';
import distancePackage from '../../../packages/distance/package.json' with { type: 'json' };

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const OUTPUT_DIRECTORY = join(ROOT, 'apps/cli/dist');

/** Every package, and the server's light entry points. Its others stay outside, with their own copies of the packages. */
const BUNDLED_IMPORT = /^@kolmo\/(?!server)|^@kolmo\/server\/(limits|paths|settings)$/;

/** The small libraries that every search loads. */
const BUNDLED_LIBRARIES = [
  'async-mutex',
  'commander',
  'env-paths',
  'is-safe-filename',
  'junk',
  'lru-cache',
  'p-map',
];

/** As esbuild prints it. */
const BUILTIN_IMPORT = /^import (\w+|\{[^}]*\}) from ("node:[\w/]+");$/gm;

/** How a module names the entry point of a thread or a decoder process. */
const ENTRY_URL = /new URL\('([./]+\/dist\/[^']+\.js)', import\.meta\.url\)/g;

/** A search runs these on its main thread. */
const INLINE_ENTRIES = ['index-dist-memory-tasks', 'search-dist-rerank-tasks', 'search-dist-encoder-tasks'];

/** One of these names a third-party package. */
const DISTANCE_IMPORTS: Record<string, { node: string }> = distancePackage.imports;

function getEntryName(path: string): string {
  return relative(join(ROOT, 'packages'), path).replaceAll(sep, '-').slice(0, -'.js'.length);
}

function listThreadEntries(): string[] {
  return globSync('packages/*/dist/**/*.js', { cwd: ROOT }).flatMap((file) =>
    [...readFileSync(join(ROOT, file), 'utf8').matchAll(ENTRY_URL)].map(([, url]) =>
      resolve(ROOT, dirname(file), url),
    ),
  );
}

/** Other uses of `import.meta` resolve packages, or paths relative to the output directory. */
const workspaces: Plugin = {
  name: 'workspaces',
  setup(builder) {
    builder.onResolve({ filter: /^[^.#]/ }, ({ path, kind }) =>
      BUNDLED_IMPORT.test(path) || BUNDLED_LIBRARIES.includes(path) || kind === 'entry-point'
        ? undefined
        : { external: true },
    );
    builder.onResolve({ filter: /^#/ }, ({ path }) => {
      const target = DISTANCE_IMPORTS[path].node;
      return target.startsWith('.') ? undefined : { path: target, external: true };
    });
    builder.onLoad({ filter: /node_modules/ }, ({ path }) => {
      const directory = /^.*node_modules[\\/][^\\/]+/.exec(path)![0];
      const [licenceName] = globSync('{license,LICENSE}*', { cwd: directory });
      // esbuild moves such comments to the end of the file, and keeps one of each.
      const licence = `/*! ${basename(directory)}\n${readFileSync(join(directory, licenceName), 'utf8')}*/`;
      return { contents: `${licence}\n${readFileSync(path, 'utf8')}` };
    });
    builder.onLoad({ filter: /\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll(
        ENTRY_URL,
        (_, url: string) =>
          `new URL('bundle-${getEntryName(resolve(dirname(path), url))}.js', import.meta.url)`,
      ),
    }));
  },
};

/** An `import` of a built-in module evaluates all its lazy exports, which loads dozens of further modules. */
function rewriteBuiltinImports(code: string): string {
  return code.replaceAll(
    BUILTIN_IMPORT,
    (_, names: string, specifier: string) =>
      `var ${names.replaceAll(' as ', ': ')} = globalThis.process.getBuiltinModule(${specifier});`,
  );
}

for (const name of globSync('bundle-*.js', { cwd: OUTPUT_DIRECTORY })) rmSync(join(OUTPUT_DIRECTORY, name));
const threadEntries = [...new Set(listThreadEntries())];
const mainEntry = join(OUTPUT_DIRECTORY, 'main.js');
const isInline = (path: string): boolean => INLINE_ENTRIES.includes(getEntryName(path));
// Entry points that are built together share chunks, and each further chunk takes a millisecond to load.
const groups = [
  [mainEntry, ...threadEntries.filter(isInline)],
  ...threadEntries.filter((path) => !isInline(path)).map((path) => [path]),
];
for (const paths of groups) {
  const { metafile, outputFiles } = await build({
    entryPoints: Object.fromEntries(
      paths.map((path) => [path === mainEntry ? 'main' : getEntryName(path), path]),
    ),
    outdir: OUTPUT_DIRECTORY,
    entryNames: 'bundle-[name]',
    chunkNames: 'bundle-[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    plugins: [workspaces],
    logLevel: 'warning',
    metafile: true,
    write: false,
  });
  for (const { path, text } of outputFiles) writeFileSync(path, rewriteBuiltinImports(text));
  const foreignInput = Object.keys(metafile.inputs).find((path) => {
    const library = /(?:^|\/)node_modules\/([^/]+)/.exec(path)?.[1];
    return library && !BUNDLED_LIBRARIES.includes(library);
  });
  if (foreignInput)
    throw new Error(
      `Expected only Kolmo's modules and BUNDLED_LIBRARIES in the bundle, but it has ${foreignInput}.`,
    );
}
