// Writes src/generated: the Prisma client, and the migrations as a module, so that dist needs no other file.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { MIGRATIONS_FOLDER, SCHEMA_FOLDER } from './folders.ts';

const prisma = createRequire(import.meta.url).resolve('prisma/build/index.js');
execFileSync(process.execPath, [prisma, 'generate', '--no-hints', '--schema', SCHEMA_FOLDER], {
  stdio: 'inherit',
  // Generating runs no native engine, yet Prisma downloads one unless this names an executable.
  env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' },
});

const migrations = readdirSync(MIGRATIONS_FOLDER, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name)
  .sort()
  .map((name) => ({
    name,
    // A checkout's line endings must not change the checksum.
    sql: readFileSync(join(MIGRATIONS_FOLDER, name, 'migration.sql'), 'utf8').replaceAll('\r\n', '\n'),
  }));
writeFileSync(
  new URL('../src/generated/migrations.ts', import.meta.url),
  `export const migrations: { name: string; sql: string }[] = ${JSON.stringify(migrations, null, 2)};\n`,
);
