// With a name, writes a migration for what prisma/schema has and the migrations lack.
// With --check, prints that difference, and fails if there is one.
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from '@prisma/driver-adapter-utils';
import type { SchemaEngine } from '@prisma/schema-engine-wasm';
import pg from 'pg';
import { MIGRATIONS_FOLDER, SCHEMA_FOLDER } from './folders.ts';

const CHAR = 18;
/** Catalogue types that the adapter does not know ("char", name, name[]), as ones that it does. */
const CATALOGUE_TYPES: Record<number, number> = { [CHAR]: 25, 19: 25, 1003: 1009 };

async function migratedDatabase(): Promise<PGlite> {
  const database = await PGlite.create();
  const files = await readdir(MIGRATIONS_FOLDER, { recursive: true });
  for (const file of files.filter((name) => name.endsWith('.sql')).sort()) {
    await database.exec(await readFile(join(MIGRATIONS_FOLDER, file), 'utf8'));
  }
  return database;
}

function asPool(database: PGlite): pg.Pool {
  return Object.assign(new pg.Pool(), {
    async query({ text, values }: { text: string; values: unknown[] }) {
      const { rows, fields } = await database.query(text, values, { rowMode: 'array' });
      const known = fields.map(({ name, dataTypeID }) => ({
        name,
        dataTypeID: CATALOGUE_TYPES[dataTypeID] ?? dataTypeID,
      }));
      return { rows, fields: known };
    },
  });
}

/** The engine wants a "char" as a character, a type that the adapter never reports. */
async function adapterFor(database: PGlite): Promise<PrismaPg> {
  const factory = new PrismaPg(asPool(database));
  const adapter = await factory.connect();
  const queryRaw = adapter.queryRaw.bind(adapter);
  adapter.queryRaw = async (query) => {
    const result = await queryRaw(query);
    const { resultFields } = await database.describeQuery(query.sql);
    const columnTypes = result.columnTypes.map((type, at) =>
      resultFields[at].dataTypeID === CHAR ? ColumnTypeEnum.Character : type,
    );
    return { ...result, columnTypes };
  };
  return Object.assign(factory, { connect: () => Promise.resolve(adapter) });
}

async function loadEngine(): Promise<typeof SchemaEngine> {
  const glue = import.meta.resolve('@prisma/schema-engine-wasm/schema_engine_bg');
  const bindings = (await import(glue)) as WebAssembly.ModuleImports & {
    SchemaEngine: typeof SchemaEngine;
    __wbg_set_wasm(exports: WebAssembly.Exports): void;
  };
  const { instance } = await WebAssembly.instantiate(await readFile(new URL('schema_engine_bg.wasm', glue)), {
    './schema_engine_bg.js': bindings,
  });
  // Where the engine sends the cause of a panic.
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } });
  bindings.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  return bindings.SchemaEngine;
}

async function missingSql(): Promise<string | undefined> {
  const files = await Promise.all(
    (await readdir(SCHEMA_FOLDER)).map(async (path) => ({
      path,
      content: await readFile(join(SCHEMA_FOLDER, path), 'utf8'),
    })),
  );
  const database = await migratedDatabase();
  const engine = await (
    await loadEngine()
  ).new(
    { datamodels: files.map(({ path, content }) => [path, content]) },
    () => {},
    bindMigrationAwareSqlAdapterFactory(await adapterFor(database)),
  );
  const { exitCode, stdout } = await engine.diff({
    from: { tag: 'schemaDatasource', files, configDir: SCHEMA_FOLDER },
    to: { tag: 'schemaDatamodel', files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  await database.close();
  return exitCode === 0 ? undefined : (stdout ?? '');
}

const name = process.argv[2] ?? '';
if (name !== '--check' && !/^\w+$/.test(name)) {
  console.error('Name the migration in letters, digits and underscores, or pass --check.');
  process.exit(2);
}
const sql = await missingSql();
if (sql === undefined) {
  console.log('The migrations match the schema.');
} else if (name === '--check') {
  console.log(sql);
  process.exitCode = 1;
} else {
  const folder = join(
    MIGRATIONS_FOLDER,
    `${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}_${name}`,
  );
  await mkdir(folder);
  await writeFile(join(folder, 'migration.sql'), sql);
  console.log(`Wrote ${folder}. Read it, then build the server.`);
}
