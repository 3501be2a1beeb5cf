import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { drawShapes } from '../../../packages/distance/test/support/shapes.js';
import { createTestDirectory, kolmo } from './kolmo.js';

const MARKUP_NAME = `"><script>alert('&')<.png`;
const ESCAPED_NAME = '&quot;&gt;&lt;script&gt;alert(&#39;&amp;&#39;)&lt;.png';
const frames = await Promise.all(Array.from({ length: 10 }, (_, seed) => drawShapes(seed, 160, 120)));
const darkFrame = await sharp(frames[0]).linear(0.2, 0).toBuffer();
const directory = createTestDirectory({
  ...Object.fromEntries(frames.slice(1).map((file, index) => [`${index}.png`, file])),
  [MARKUP_NAME]: darkFrame,
  'copy of 0.png': frames[1],
});
const incoming = createTestDirectory({ 'again.png': darkFrame, 'text.jpg': 'text' });
const outputPath = join(createTestDirectory(), 'sheet.html');

/** The exit status, and the sheet's images as `[caption, path]` by heading. */
async function writeSheet(...args: string[]) {
  const { status, stdout } = await kolmo([...args, '--html', outputPath]);
  const html = readFileSync(outputPath, 'utf8');
  expect(html).not.toMatch(/<script|(src|href)="(?!data:)/);
  const thumbnails = [...html.matchAll(/base64,([^"]+)"/g)].map(([, text]) => Buffer.from(text, 'base64'));
  expect(thumbnails).toHaveLength(html.split('<figure').length - 1);
  for (const thumbnail of thumbnails) expect((await sharp(thumbnail).metadata()).format).toBe('webp');
  const sections = [...html.matchAll(/<h2>(.*?)<\/h2>(.*?)<\/section>/gs)].map(([, heading, body]) => [
    heading,
    [...body.matchAll(/<b>(.*?)<\/b><bdi>(.*?)<\/bdi>/g)].map((match) => match.slice(1)),
  ]);
  return { status, stdout, sections: Object.fromEntries(sections) };
}

test('search lists the matches of each query, and an unreadable query fails it after the others', async () => {
  const [inside, outside] = [join(directory, '0.png'), join(incoming, 'again.png')];
  const queries = [inside, join(incoming, 'text.jpg'), outside];
  const { status, stdout, sections } = await writeSheet('search', ...queries, directory, '-k', '1', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      queries: [
        { query: inside, results: [{ path: 'copy of 0.png' }] },
        { query: outside, results: [{ path: MARKUP_NAME }] },
      ],
      unreadable: [{ path: queries[1], code: 'INVALID_IMAGE' }],
    },
  ]);
  expect(sections[outside]).toEqual([
    ['query', outside],
    ['1. copy, 1.00', ESCAPED_NAME],
  ]);
});

test('a search by keypoints outlines the shared area', async () => {
  const source = await drawShapes(1, 480, 360);
  const sources = createTestDirectory({ 'source.png': source });
  const crop = await sharp(source).extract({ left: 120, top: 0, width: 360, height: 270 }).toBuffer();
  const query = join(createTestDirectory({ 'crop.png': crop }), 'crop.png');
  await writeSheet('search', query, sources, '--measure', 'keypoints');
  const [, points] = /alt="source.png".*<polygon points="(.*?)"/.exec(readFileSync(outputPath, 'utf8'));
  const corners = points
    .split(' ')
    .map((point) => point.split(',').map((text) => Math.round(20 * text) / 20));
  expect(new Set(corners.map(String))).toEqual(new Set(['0.25,0', '1,0', '1,0.75', '0.25,0.75']));
});

test('audit has a section for each issue', async () => {
  expect((await writeSheet('audit', directory)).sections['dark: 1 image']).toEqual([
    [expect.stringContaining('dark'), ESCAPED_NAME],
  ]);
});

test('duplicates has a section for each group, and for each archived image', async () => {
  expect((await writeSheet('duplicates', directory)).sections).toEqual({
    'Group 1: copies': [
      ['keep', '0.png'],
      ['identical', 'copy of 0.png'],
    ],
  });
  expect((await writeSheet('duplicates', incoming, '--against', directory)).sections).toEqual({
    'again.png': [
      ['archived', 'again.png'],
      ['source', ESCAPED_NAME],
    ],
  });
});

test('--html refuses to overwrite an image, and names the cause of a failed write', async () => {
  expect(await kolmo(['audit', directory, '--html', join(directory, '1.png')])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('ends in .html'),
  });
  expect(await kolmo(['audit', directory, '--html', join(directory, 'absent/sheet.html')])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Cannot write .*no such file/),
  });
});
