/**
 * `npm pack` bundles only what is in a workspace's own `node_modules`. This links `@kolmo/core` there, in the current
 * workspace, so that its tarball installs alone.
 *
 * Usage: link-core [--remove]
 */
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';

rmSync('node_modules/@kolmo', { recursive: true, force: true });
if (!process.argv.includes('--remove')) {
  mkdirSync('node_modules/@kolmo', { recursive: true });
  symlinkSync(resolve('../core'), 'node_modules/@kolmo/core', 'junction');
}
