import { fileURLToPath } from 'node:url';

export const SCHEMA_FOLDER = fileURLToPath(new URL('../../../prisma/schema', import.meta.url));
export const MIGRATIONS_FOLDER = fileURLToPath(new URL('../../../prisma/migrations', import.meta.url));
