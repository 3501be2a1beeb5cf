import { assignKeys } from '../src/shared/imports/files.js';

function getKeys(...paths: string[]) {
  const { directory, files } = assignKeys(
    paths.map((relativePath) =>
      Object.assign(new File([], relativePath.split('/').at(-1)!), { relativePath }),
    ),
  );
  return { directory, keys: files.map(({ key }) => key) };
}

test('keys are relative to a single directory, as in an import', () => {
  expect(getKeys('/trip/a/1.jpg', '/trip/b/1.jpg', '/trip/2.jpg')).toEqual({
    directory: 'trip',
    keys: ['a/1.jpg', 'b/1.jpg', '2.jpg'],
  });
});

test('several directories and loose files keep their names', () => {
  expect(getKeys('/cats/1.jpg', '/dogs/1.jpg', './1.jpg')).toEqual({
    directory: undefined,
    keys: ['cats/1.jpg', 'dogs/1.jpg', '1.jpg'],
  });
});

test('litter is left out, and accents take one form', () => {
  expect(getKeys('/x/._1.jpg', '/x/@eaDir/1.jpg', '/x/Thumbs.db', '/x/cafe\u0301.jpg').keys).toEqual([
    'caf\u00e9.jpg',
  ]);
});
