import { join } from 'node:path';
import { families, createTestDirectory, kolmo, kolmoJson, picture } from './kolmo.js';

const examples = createTestDirectory(families(3, 8));
const queries = createTestDirectory({
  'a.ppm': picture(1, 8),
  'b.ppm': picture(2, 8),
  'black.ppm': Buffer.concat([Buffer.from('P6 48 48 255\n'), Buffer.alloc(48 * 48 * 3)]),
  'text.jpg': 'text',
});
const [first, second, black, text] = ['a.ppm', 'b.ppm', 'black.ppm', 'text.jpg'].map((name) =>
  join(queries, name),
);

test('classify labels each file in the order given, or calls it unknown', async () => {
  const { results } = await kolmoJson(['classify', second, black, first, '--examples', examples]);
  expect(results.map(({ path, label, confidence }) => [path, label, confidence >= 0.5])).toEqual([
    [second, 'f2', true],
    [black, null, false],
    [first, 'f1', true],
  ]);
});

test('an unreadable file fails the command after the others are classified', async () => {
  const { status, stdout, stderr } = await kolmo(['classify', text, first, '--examples', examples]);
  expect(stdout).toMatch(/^label +confidence +path\nf1 +0\.\d\d +.*a\.ppm\n$/);
  expect([status, stderr]).toEqual([1, expect.stringContaining('text.jpg: This is not an image')]);
});

test('examples without two labels are refused', async () => {
  const { status, stderr } = await kolmo(['classify', first, '--examples', join(examples, 'f0')]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('two or more sub-directories')]);
});
