#!/usr/bin/env node
// sharp decodes on Node's thread pool, which has four threads unless this is set before its first use.
// Loading an ES module is such a use, so this one file is CommonJS.
process.env.UV_THREADPOOL_SIZE ??= String(2 * process.getBuiltinModule('node:os').availableParallelism() + 4);

import('../dist/launch.js');
