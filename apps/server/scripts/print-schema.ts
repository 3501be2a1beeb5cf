// Writes schema.graphql from the code. With --check, fails instead if the file is not current.
import { readFileSync, writeFileSync } from 'node:fs';
import { printSchema } from 'graphql';
import { schema } from '../dist/app/schema.js';

const file = new URL('../schema.graphql', import.meta.url);
const printed = `${printSchema(schema)}\n`;
if (process.argv[2] !== '--check') {
  writeFileSync(file, printed);
} else if (readFileSync(file, 'utf8').replaceAll('\r\n', '\n') !== printed) {
  console.error('schema.graphql is not current. Run: npm run schema -w apps/server');
  process.exitCode = 1;
}
