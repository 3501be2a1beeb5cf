import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Slugger from 'github-slugger';
import { buildSchema, parse, validate } from 'graphql';
import { drawShapes, drawText, pasteImage } from '../../../packages/distance/test/support/shapes.js';
import { picture } from './kolmo.js';
import { buildOnnxModel } from './manual/onnx-model.js';
import { PAGES, ROOT, tokensOf } from './manual/pages.js';
import { Reader } from './manual/reader.js';

/** The files that the pages speak of. Kolmo reads a picture by its content, whatever its extension. */
function readersFiles() {
  const files: Record<string, any> = { 'query.jpg': picture(0, 1), 'embeddings.csv': '' };
  for (const [family, name] of ['beach', 'forest', 'street'].entries()) {
    for (let member = 1; member <= 8; member++) {
      const number = 8 * family + member;
      for (const path of [
        `photos/${name}/00${member}`,
        `textures/may/${number}`,
        `catalogue/sku-${number}`,
      ]) {
        files[`${path}.jpg`] = picture(family, member);
      }
      files['embeddings.csv'] += `${name}/00${member}.jpg,${family + 1},${member},1\n`;
    }
  }
  return {
    ...files,
    'textures/copy.jpg': picture(1, 1),
    'textures/broken.jpg': '',
    'model.onnx': buildOnnxModel(),
  };
}

const FOLLOWED = {
  'README.md': [/"key":"beach\/002.jpg"/, /0\.0000 +beach\/001.jpg/, /gzip/],
  'docs/guides/lab.md': [
    /Indexed in place.* 25 images/,
    /identical/,
    /Backed up 1 collection with 25 images/,
  ],
  'docs/guides/developer.md': [/"deleteImages":2/, /sku-1 0\n/, /"thumbnailUrl":"\/images/],
  'docs/guides/network.md': [
    /vector:set=network,metric=cosine +1\.000/,
    /0\.0000 +beach\/001.jpg/,
    /confidence +path\n.* query.jpg/,
    /"auto:with=network","nodes":\[\{"image":\{"key":"beach/,
  ],
  'docs/guides/researcher.md': [/edges:bins=4/, /vector:metric=mp/, /"startEvaluation"/],
  'docs/measures.md': [/brotli:size=16/, /greens:metric=mp/],
};

let reader: Reader | undefined;
afterEach(() => reader?.leave());

test.each(Object.entries(FOLLOWED))('the commands and operations of %s work', async (page, signs) => {
  reader = new Reader(readersFiles());
  for (const block of tokensOf(page, 'code')) await reader.follow(block);
  for (const sign of signs) expect(reader.seen).toMatch(sign);
});

test('the commands and operations of docs/guides/archive.md work', async () => {
  const [harbour, market, street] = await Promise.all([1, 2, 3].map((seed) => drawShapes(seed)));
  reader = new Reader({
    'archive/harbour.jpg': harbour,
    'archive/market.jpg': market,
    'archive/page.jpg': await pasteImage(await drawText(1), harbour, 20, 30),
    'incoming/1.jpg': market,
    'incoming/2.jpg': street,
    'screenshot.png': await pasteImage(await drawText(2), market, 200, 100),
  });
  for (const block of tokensOf('docs/guides/archive.md', 'code')) await reader.follow(block);
  expect(reader.seen).toMatch(
    /similar +[\d.]+ +market.jpg\n[^]*"key":"page.jpg"[^]*archived.*1\.jpg.*market\.jpg/,
  );
});

test('every operation in the manual fits the schema', () => {
  const schema = buildSchema(readFileSync(join(ROOT, 'apps/server/schema.graphql'), 'utf8'));
  const operations = PAGES.flatMap((page) =>
    tokensOf(page, 'code').flatMap(({ lang, text }) => (lang === 'graphql' ? { page, text } : [])),
  );
  expect(operations.length).toBeGreaterThan(10);
  const faults = operations.flatMap(({ page, text }) =>
    validate(schema, parse(text)).map(({ message }) => `${page}: ${message}`),
  );
  expect(faults).toEqual([]);
});

test('every link leads to a file and a heading, and the README leads to every page', () => {
  const anchorsOf = (page) => {
    const slugger = new Slugger();
    return tokensOf(page, 'heading').map(({ text }) => slugger.slug(text));
  };
  const links = PAGES.flatMap((page) =>
    [...tokensOf(page, 'link'), ...tokensOf(page, 'image')]
      .filter(({ href }) => !URL.canParse(href))
      .map(({ href }) => {
        const [path, anchor] = href.split('#');
        return { page, target: path ? join(dirname(page), path) : page, anchor };
      }),
  );
  const broken = links.filter(
    ({ target, anchor }) =>
      !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
  const listed = links.filter(({ page }) => page === 'README.md').map(({ target }) => target);
  expect(PAGES.filter((page) => page.startsWith('docs/') && !listed.includes(page))).toEqual([]);
});

// The script fails, and prints what to do, if there is a difference.
test('the reference is what the code says', () => {
  execFileSync(process.execPath, ['apps/cli/scripts/reference/write.ts', '--check'], {
    cwd: ROOT,
  });
});
