import { readFile, writeFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';

/** A part of a docs page, between the comments `<!-- NAME -->` and `<!-- /NAME -->`. */
export interface Part {
  readonly name: string;
  readonly title: string;
  make(): Promise<string>;
}

/** A part that is derived from the rest of the page. */
export interface Summary {
  readonly name: string;
  build(pageText: string): Promise<string>;
}

function replacePart(pageText: string, name: string, text: string): string {
  const pattern = new RegExp(`(<!-- ${name} -->\n)[^]*?(<!-- /${name} -->)`);
  if (!pattern.test(pageText)) throw new Error(`The page has no comment <!-- ${name} -->.`);
  return pageText.replace(pattern, (_, open: string, close: string) => `${open}\n${text}\n${close}`);
}

/** Prints the parts that the command line names, or all. With `--write` it also updates them and `summary` in `page`. */
export async function runParts(page: string, parts: readonly Part[], summary?: Summary): Promise<void> {
  const { values, positionals } = parseArgs({
    options: { write: { type: 'boolean' } },
    allowPositionals: true,
  });
  const names = parts.map(({ name }) => name);
  const unknown = positionals.find((name) => !names.includes(name));
  if (unknown) throw new Error(`There is no part "${unknown}". Use any of: ${names.join(', ')}.`);
  const path = new URL(`../../../docs/${page}`, import.meta.url);
  for (const part of parts.filter(({ name }) => positionals.length === 0 || positionals.includes(name))) {
    const text = await part.make();
    console.log(`## ${part.title}\n\n${text}`);
    if (!values.write) continue;
    const pageText = replacePart(await readFile(path, 'utf8'), part.name, text);
    await writeFile(
      path,
      summary ? replacePart(pageText, summary.name, await summary.build(pageText)) : pageText,
    );
  }
}
