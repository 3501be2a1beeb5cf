/** The entry point of `kolmo`. */
import { enableCompileCache } from 'node:module';
import { restartWithSettings } from './runtime.js';

/** The commands that load no server, and so can run from the bundle that `scripts/bundle.ts` builds. */
const BUNDLED_COMMANDS = ['search', 'classify', 'distance', 'eval', 'duplicates', 'audit', 'split', 'import'];

restartWithSettings();
// Node's default is the temporary directory, which other users can write to. A read-only installation has no cache.
enableCompileCache(`${import.meta.dirname}/../node_modules/.cache`);
await import(BUNDLED_COMMANDS.includes(process.argv[2]) ? './bundle-main.js' : './main.js');
