/** Settings that Node.js and glibc read only when a process starts. */

// An `import` would load the module's streams, watchers and promises too.
const { readFileSync } = process.getBuiltinModule('node:fs');

/**
 * By default glibc raises these thresholds after a large block is freed, and then keeps hundreds of megabytes of
 * freed buffers. Fixed ones return them to the system.
 */
export const SERVER_MALLOC_ENVIRONMENT = {
  MALLOC_MMAP_THRESHOLD_: '262144',
  MALLOC_TRIM_THRESHOLD_: '1048576',
};

/** Set in the replacement process. It lists the variables that were added for it, which its children must not inherit. */
const MARKER = 'KOLMO_RESTARTED';

const WASM_PAGE_BYTES = 2 ** 16;
const WASM_PAGES = { min: 4096, max: 65_536 };

/** How many WebAssembly memories of the maximum size must fit in a limited address space. */
const WASM_MEMORY_COUNT = 64;

/** The limit of `ulimit -v`, or NaN without one. */
function readAddressSpaceLimit(): number {
  return Number(/^Max address space\s+(\S+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1]);
}

/**
 * Replaces this process with one that has those settings, if it needs any. V8 reserves up to 10 GB of address space for
 * each WebAssembly memory, unless it checks bounds inline and the memory has a lower maximum.
 */
export function restartWithSettings(): void {
  const { env, execArgv, execPath, argv } = process;
  if (env[MARKER] !== undefined) {
    for (const name of [...env[MARKER].split(' '), MARKER]) delete env[name];
    return;
  }
  // execve would close a parent's IPC channel.
  if (process.platform !== 'linux' || process.send) return;
  const isServer = argv.includes('serve') || argv.includes('worker');
  const added = Object.entries(isServer ? SERVER_MALLOC_ENVIRONMENT : {}).filter(([name]) => !(name in env));
  const pageCount = Math.floor(readAddressSpaceLimit() / WASM_MEMORY_COUNT / WASM_PAGE_BYTES);
  const isLimited = !Number.isNaN(pageCount);
  if (added.length === 0 && !isLimited) return;
  const maxPages = Math.min(WASM_PAGES.max, Math.max(WASM_PAGES.min, pageCount));
  const flags = isLimited ? [`--wasm-max-mem-pages=${maxPages}`] : [];
  process.execve!(execPath, [execPath, ...flags, ...execArgv, ...argv.slice(1)], {
    ...env,
    ...Object.fromEntries(added),
    ...(isLimited && { NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --disable-wasm-trap-handler` }),
    [MARKER]: added.map(([name]) => name).join(' '),
  });
}
