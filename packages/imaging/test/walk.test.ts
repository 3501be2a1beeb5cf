import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { folderLabel, listImages } from '../src/index.js';
import { createTestDirectory } from './images.js';

const IMAGE = 'P2 1 1 255 7';
const images = (...names) => createTestDirectory(Object.fromEntries(names.map((name) => [name, IMAGE])));
const onLinux = process.platform === 'linux' ? test : test.skip;

async function list(root, options?) {
  const { files, skipped } = await listImages(root, options);
  return {
    keys: files.map(({ key }) => key),
    skipped: skipped.map(({ path, reason }) => `${path}: ${reason}`),
  };
}

test('awkward names become keys in NFC, in order', async () => {
  const root = images('b/1.jpg', 'a/1.jpg', '50% #1?.jpg', 'cafe\u0301/x.PNG');
  expect(await list(root)).toEqual({
    keys: ['50% #1?.jpg', 'a/1.jpg', 'b/1.jpg', 'caf\u00e9/x.PNG'],
    skipped: [],
  });
});

test('what systems leave behind is passed over', async () => {
  const junk = [
    '._a.jpg',
    '.DS_Store',
    'Thumbs.db',
    'a.jpg~',
    '__MACOSX/a.jpg',
    '@eaDir/a.jpg/SYNOPHOTO_THUMB_M.jpg',
  ];
  const bins = [
    '$RECYCLE.BIN',
    '#recycle',
    '@Recycle',
    '.Trash-1000',
    '.@__thumb',
    '#snapshot',
    'System Volume Information',
  ];
  const root = images('a.jpg', ...junk, ...bins.map((name) => `${name}/a.jpg`));
  expect(await list(root)).toEqual({ keys: ['a.jpg'], skipped: [] });
});

test('a file counts by its name or its content; only images that are not read are listed', async () => {
  const root = createTestDirectory({
    'README.txt': 'BMW parts, by year of manufacture',
    'labels.csv': 'P1 first, P2 second',
    'clip.mp4': '\0\0\0\x18ftypisom\0\0\0\0isommp42',
    'broken.jpg': '',
    'scan.dat': IMAGE,
    frame0001: IMAGE,
    DICOMDIR: `${' '.repeat(128)}DICM`,
    'logo.svg': '<svg/>',
    'shot.NEF': 'MM\0*\0\0\0\x08',
  });
  expect(await list(root)).toEqual({
    keys: ['broken.jpg', 'frame0001', 'scan.dat', 'shot.NEF'],
    skipped: [expect.stringMatching(/^logo.svg: .* not read .svg/)],
  });
});

test('links give each file once, under its own name, and the walk ends', async () => {
  const parent = images('root/z/1.jpg', 'neighbour.jpg', 'store/2.jpg');
  const links = {
    'a-folder': 'z',
    'a.jpg': 'z/1.jpg',
    'z/loop': '..',
    up: '..',
    out1: '../store',
    out2: '../store',
    'dead.jpg': 'gone',
    self: 'self',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(parent, 'root', name));
  expect(await list(join(parent, 'root'))).toEqual({
    keys: ['out1/2.jpg', 'z/1.jpg'],
    skipped: [
      expect.stringMatching(/^dead.jpg: .*no such file/),
      expect.stringMatching(/^self: .*symbolic links/),
    ],
  });
});

test('a link that leaves the allowed roots is refused', async () => {
  const parent = images('root/1.jpg', 'root-private/2.jpg', 'shared/3.jpg');
  const root = join(parent, 'root');
  symlinkSync('../root-private', join(root, 'folder'));
  symlinkSync('../root-private/2.jpg', join(root, 'file.jpg'));
  symlinkSync('../shared/3.jpg', join(root, 'fine.jpg'));
  const allowedRoots = [root, join(parent, 'shared')];
  expect(await list(root, { allowedRoots })).toEqual({
    keys: ['1.jpg', 'fine.jpg'],
    skipped: [expect.stringMatching(/^file.jpg: .*outside/), expect.stringMatching(/^folder: .*outside/)],
  });
  await expect(listImages(join(root, 'folder'), { allowedRoots })).rejects.toMatchObject({
    code: 'FORBIDDEN',
  });
});

test('an excluded folder is left out, even behind a link', async () => {
  const root = images('a.jpg', 'data/uploads/b.jpg');
  symlinkSync('data/uploads', join(root, 'link'));
  expect((await list(root, { exclude: [join(root, 'data'), join(root, 'absent')] })).keys).toEqual(['a.jpg']);
});

test("a sub-folder that is marked as Kolmo's own is left out", async () => {
  const root = images(
    '.kolmo',
    'a.jpg',
    'data/.kolmo',
    'data/uploads/b.jpg',
    'photos/.kolmo/d.jpg',
    'photos/c.jpg',
  );
  expect((await list(root)).keys).toEqual(['a.jpg', 'photos/c.jpg']);
});

onLinux('names that are not UTF-8 or that collide are listed, and pipes are passed over', async () => {
  const root = images('\u00e9.jpg', 'e\u0301.jpg');
  const latin1 = (name) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')]);
  writeFileSync(latin1('caf\xe9.jpg'), IMAGE);
  writeFileSync(latin1('caf\xe9.txt'), 'text');
  writeFileSync(latin1('caf\xe8.jpg'), IMAGE);
  mkdirSync(latin1('d\xfcr'));
  execFileSync('mkfifo', [join(root, 'pipe')]);
  const { files, skipped } = await listImages(root);
  expect(files).toMatchObject([{ key: '\u00e9.jpg', path: expect.stringMatching(/\u00e9.jpg$/) }]);
  expect(skipped.map(({ reason }) => reason)).toEqual(
    [/UTF-8/, /UTF-8/, /UTF-8/, /same name/].map((cause) => expect.stringMatching(cause)),
  );
  expect(skipped.slice(0, 3).map(({ path }) => path)).toEqual(['caf\\xe8.jpg', 'caf\\xe9.jpg', 'd\\xfcr']);
});

onLinux('an unreadable sub-folder is listed, and the rest is found', () => {
  const root = images('a.jpg', 'locked/b.jpg');
  chmodSync(root, 0o755);
  chmodSync(join(root, 'locked'), 0);
  // Root may read anything, so the walk runs as another user.
  const script = `const { listImages } = await import('@kolmo/imaging');
    if (process.getuid() === 0) process.setuid(65534);
    console.log(JSON.stringify(await listImages(process.argv[1])));`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script, root], {
    encoding: 'utf8',
  });
  chmodSync(join(root, 'locked'), 0o755);
  expect(JSON.parse(output)).toMatchObject({
    files: [{ key: 'a.jpg' }],
    skipped: [{ path: 'locked', reason: 'It cannot be read: permission denied.' }],
  });
});

test('a stamp changes with an edit that keeps the size and the modification time', async () => {
  const root = images('a.pgm');
  const stamp = async () => (await listImages(root)).files[0].stamp;
  utimesSync(join(root, 'a.pgm'), 1000, 1000);
  const before = await stamp();
  expect(await stamp()).toBe(before);
  await setTimeout(20);
  writeFileSync(join(root, 'a.pgm'), IMAGE.replace('7', '8'));
  utimesSync(join(root, 'a.pgm'), 1000, 1000);
  expect(await stamp()).not.toBe(before);
});

test('a missing folder is an error, never an empty list', async () => {
  const root = images('a.jpg');
  for (const name of ['absent', 'a.jpg']) {
    await expect(listImages(join(root, name))).rejects.toMatchObject({ code: 'UNREADABLE_FOLDER' });
  }
  await expect(listImages(root, { signal: AbortSignal.abort() })).rejects.toMatchObject({
    name: 'AbortError',
  });
});

test('a key takes its folder as its class', () => {
  expect(['1.jpg', 'twill/1.jpg', 'a/x/1.jpg'].map(folderLabel)).toEqual([undefined, 'twill', 'a/x']);
});
