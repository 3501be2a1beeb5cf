import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * A value for NODE_OPTIONS under which a decoder dies at every file whose name has "poison", and the first time
 * that it meets one whose name has "unlucky". No file is known that really crashes the libraries.
 */
export function crashingDecoders(folder: string): string {
  const script = join(folder, 'crash.cjs');
  writeFileSync(
    script,
    `const { existsSync, writeFileSync } = require('node:fs');
    if (/imaging.dist.child/.test(process.argv[1])) process.on('message', ({ sources, source, paths: hashed }) => {
      const paths = (hashed ?? (sources ?? [source]).map(({ path }) => path)).join();
      if (paths.includes('poison')) process.kill(process.pid, 'SIGKILL');
      if (!paths.includes('unlucky') || existsSync(__filename + '.met')) return;
      writeFileSync(__filename + '.met', '');
      process.kill(process.pid, 'SIGKILL');
    });`,
  );
  return `--require ${JSON.stringify(script)}`;
}
