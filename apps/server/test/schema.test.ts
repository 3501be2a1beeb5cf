import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { test } from '@jest/globals';

const run = (script: string) =>
  execFileSync(process.execPath, [`scripts/${script}.ts`, '--check'], {
    cwd: fileURLToPath(new URL('..', import.meta.url)),
    stdio: ['ignore', 'inherit', 'inherit'],
  });

// Each script fails, and prints what to do, if there is a difference.
test('schema.graphql is what the code serves', () => void run('print-schema'));

test('the migrations build what the Prisma schema describes', () => void run('migration'));
