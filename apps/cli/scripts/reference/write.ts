// Writes docs/reference from the built code. With --check, fails instead if a page is not current.
import { readFileSync, writeFileSync } from 'node:fs';
import { cliPage } from './cli.ts';
import { measuresPage } from './measures.ts';
import { schemaPage } from './schema.ts';
import { settingsPage } from './settings.ts';

const MARK = '<!-- Written from the code by `npm run docs`. -->';
const PAGES = { cli: cliPage, settings: settingsPage, measures: measuresPage, schema: schemaPage };

for (const [name, blocks] of Object.entries(PAGES)) {
  const path = `docs/reference/${name}.md`;
  const file = new URL(`../../../../${path}`, import.meta.url);
  const text = `${[MARK, ...blocks()].join('\n\n')}\n`;
  if (process.argv[2] !== '--check') {
    writeFileSync(file, text);
  } else if (readFileSync(file, 'utf8').replaceAll('\r\n', '\n') !== text) {
    console.error(`${path} is not current. Run: npm run build && npm run docs`);
    process.exitCode = 1;
  }
}
