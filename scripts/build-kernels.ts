/**
 * Compiles each `assembly/NAME.ts` of the current workspace to WebAssembly SIMD and writes it as the module
 * `src/generated/NAME.ts`, with the types of its exports. The bytes are inlined, so loading needs no I/O.
 * `NAME.shared.ts` is compiled for a memory that threads share. Sub-folders hold code that kernels import.
 *
 * Usage: build-kernels [NAME]...
 */
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import asc from 'assemblyscript/asc';

const FLAGS = [
  '-O3',
  '--noAssert',
  '--runtime',
  'stub',
  '--use',
  'abort=',
  '--importMemory',
  '--enable',
  'simd',
];
const SHARED_FLAGS = ['--enable', 'threads,relaxed-simd', '--sharedMemory', '--maximumMemory', '65536'];

async function compile(file: string): Promise<Uint8Array> {
  let binary: Uint8Array = new Uint8Array();
  const flags = file.endsWith('.shared.ts') ? [...FLAGS, ...SHARED_FLAGS] : FLAGS;
  const { error } = await asc.main([file, '--outFile', 'kernel.wasm', ...flags], {
    stderr: process.stderr,
    writeFile: (_name, contents) => {
      if (typeof contents !== 'string') binary = contents;
    },
  });
  if (error) throw error;
  return binary;
}

function exportTypes(source: string): string[] {
  return [...source.matchAll(/^export function (\w+)\(([^)]*)\): (\w+)/gm)].map(
    ([, name, parameters, result]) => {
      const typed = parameters.replace(/:\s*\w+/g, ': number').replace(/\s+/g, ' ');
      return `  ${name}: (${typed}) => ${result === 'void' ? 'void' : 'number'};`;
    },
  );
}

const wanted = process.argv.slice(2);
await mkdir('src/generated', { recursive: true });
for (const file of await readdir('assembly')) {
  const [name] = file.split('.');
  if (!file.endsWith('.ts') || (wanted.length > 0 && !wanted.includes(name))) continue;
  const path = `assembly/${file}`;
  const lines = [
    'export interface Exports {',
    ...exportTypes(await readFile(path, 'utf8')),
    '}',
    `export const wasm: string = '${Buffer.from(await compile(path)).toString('base64')}';`,
  ];
  await writeFile(`src/generated/${name}.ts`, lines.join('\n') + '\n');
}
