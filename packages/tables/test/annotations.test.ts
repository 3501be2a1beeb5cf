import * as fc from 'fast-check';
import { zipSync } from 'fflate';
import { bundleAnnotations } from '../src/bundle.js';
import { matchLabels } from '../src/index.js';
import { parseLabels } from '../src/parse-labels.js';
import { encodeText } from './helpers.js';

const KEYS = ['pets/a.jpg', 'pets/Café (2).JPG', 'pets/empty.jpg'];
const EXPECTED = { 'pets/a.jpg': ['cat', 'no'], 'pets/Café (2).JPG': ['cat'] };

const zip = (files, encode = encodeText) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, encode(text)])), {
    level: 0,
    mtime: new Date(2020, 0),
  });
const preview = async (content, keys = KEYS, options = {}) =>
  matchLabels(await parseLabels(typeof content === 'string' ? encodeText(content) : content, options), keys);
const getLabels = ({ images }) =>
  Object.fromEntries(
    images.filter(({ labels }) => labels.length > 0).map(({ key, labels }) => [key, labels]),
  );

const voc = (file, ...names) =>
  `<annotation>\n<filename>${file}</filename>\n${names.map((name) => `<object><name> ${name} </name><part><name>head</name></part></object>\n`).join('')}</annotation>`;
const xmp = (...keywords) =>
  `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF>\n<rdf:Description><dc:creator><rdf:Seq><rdf:li>A</rdf:li></rdf:Seq></dc:creator><dc:subject><rdf:Bag>${keywords.map((keyword) => `<rdf:li>${keyword}</rdf:li>`).join('\n')}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>`;
const coco = {
  images: [
    { id: 0, file_name: 'a.jpg' },
    { id: 7, file_name: 'images\\pets\\café (2).jpg' },
    { id: 8, file_name: 'empty.jpg' },
  ],
  categories: [
    { id: 0, name: 'cat' },
    { id: 5, name: 'no' },
  ],
  annotations: [
    { image_id: 0, segments_info: [{ category_id: 0 }, { category_id: 5 }] },
    { image_id: '7', category_id: 0 },
    { image_id: 7, category_id: 0 },
  ],
};
const [A, CAFE] = ['/data/local-files/?d=share%2Fpets/a.jpg', '/data/upload/3/0a1b2c3d-Caf%C3%A9_2.JPG'];
const boxes = [
  { x: 1, rectanglelabels: ['cat'] },
  { x: 2, rectanglelabels: ['no'] },
];
const YOLO = {
  'labels/a.txt': '0 .5 .5 .1 .1\n\n1 0.1 0.1 0.2 0.1 0.2 0.3\n',
  'labels/Café (2).TXT': '0 0.5 0.5 1 1',
  'labels/empty.txt': '',
};

const EXPORTS = {
  COCO: JSON.stringify(coco, null, 1),
  'COCO in an archive': { 'train/_annotations.coco.json': JSON.stringify(coco, null, 1) },
  'Label Studio JSON': JSON.stringify(
    [
      { data: { site: 'x', photo: A }, annotations: [{ result: boxes.map((value) => ({ value })) }] },
      {
        data: { photo: CAFE },
        annotations: [
          { result: [{ value: { choices: ['cat'] } }, { value: { text: ['note'] } }] },
          { was_cancelled: true, result: [{ value: { choices: ['dog'] } }] },
        ],
        predictions: [{ result: [{ value: { choices: ['dog'] } }] }],
      },
    ],
    null,
    1,
  ),
  'Label Studio JSON-MIN': JSON.stringify([
    { image: A, id: 1, annotator: 1, kind: { choices: ['cat', 'no'] } },
    { image: CAFE, id: 2, annotator: 1, kind: 'cat' },
  ]),
  'Label Studio CSV': `Annotation_ID,Annotator,Choice,ID,Image,Label,Site\n1,1,,1,${A},"${JSON.stringify(boxes).replaceAll('"', '""')}",x\n2,1,cat,2,${CAFE},,y\n`,
  'Pascal VOC': {
    'VOC/Annotations/a.xml': voc('renamed.jpg', 'cat', 'no', 'cat'),
    'VOC/Annotations/0001.XML': voc('Caf&#233; (2).jpg', 'cat'),
    'VOC/ImageSets/Main/train.txt': 'a\n0001\n',
    '__MACOSX/VOC/._a.xml': '\0',
  },
  'YOLO with classes.txt': { ...YOLO, 'labels/classes.txt': 'cat\nno\n', 'README.txt': 'Two classes' },
  'YOLO with a YAML list': { ...YOLO, 'data.yaml': 'nc: 2\nnames: [cat, no]\n' },
  'YOLO with a YAML map': { ...YOLO, 'DATA.YML': 'names:\n  1: no # second\n  0: cat\n' },
  'YOLO from Label Studio': {
    'classes.txt': 'cat\nno',
    'labels/0a1b2c3d-a.txt': YOLO['labels/a.txt'],
    'labels/ffff0000__Café_2.txt': '0 1 1 1 1',
  },
  XMP: { 'pets/a.xmp': xmp('cat', 'no'), 'pets/Café (2).JPG.xmp': xmp('cat') },
};

const ENCODINGS = {
  'UTF-8': encodeText,
  'UTF-16 with CRLF': (text) =>
    new Uint8Array(Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')),
  'Windows-1252 with CR': (text) => new Uint8Array(Buffer.from(text.replaceAll('\n', '\r'), 'latin1')),
};
const encodeExport = (content, encode = encodeText) =>
  typeof content === 'string' ? encode(content) : zip(content, encode);

test.each(Object.keys(EXPORTS))('%s gives the classes of each image, in any encoding', async (name) => {
  for (const encode of Object.values(ENCODINGS)) {
    const result = await preview(encodeExport(EXPORTS[name], encode));
    expect(getLabels(result)).toEqual(EXPECTED);
    expect([...result.unknown, ...result.ambiguous]).toEqual([]);
    expect(result.notes.join().includes('Boxes, polygons and masks are not kept')).toBe(
      !/MIN|XMP/.test(name),
    );
  }
});

test('a single XML file is read, and a sidecar labels a raw file and its JPEG', async () => {
  expect(getLabels(await preview(voc('a.jpg', 'cat')))).toEqual({ 'pets/a.jpg': ['cat'] });
  expect(getLabels(await preview(xmp('sea'), ['1.CR2', '1.jpg', '2.jpg'], { name: '1.xmp' }))).toEqual({
    '1.CR2': ['sea'],
    '1.jpg': ['sea'],
  });
});

test('annotations of equal names are told apart by their directories, or left out', async () => {
  const archive = zip({ 'set/train/labels/1.txt': '0 1 1 1 1', 'set/val/labels/1.txt': '1 1 1 1 1' });
  expect(getLabels(await preview(archive, ['images/val/1.png', 'images/train/1.jpg']))).toEqual({
    'images/train/1.jpg': ['0'],
    'images/val/1.png': ['1'],
  });
  const partial = await preview(archive, ['train/images/1.jpg']);
  expect([getLabels(partial), partial.unknown.length]).toEqual([{ 'train/images/1.jpg': ['0'] }, 1]);
  const flat = await preview(archive, ['1.jpg']);
  expect([flat.images, flat.ambiguous.length]).toEqual([[], 2]);
});

test('10,000 directories that repeat a file name each match their own image and class list', async () => {
  const clips = Array.from({ length: 10_000 }, (_, index) => `clip${index}`);
  const files = clips.flatMap((clip) => [
    [`${clip}/labels/1.txt`, '0 1 1 1 1'],
    [`${clip}/classes.txt`, clip],
  ]);
  const keys = clips.map((clip) => `${clip}/images/1.jpg`);
  const { images } = await preview(zip(Object.fromEntries(files)), keys);
  expect(images).toHaveLength(clips.length);
  expect(images.filter(({ key, labels }) => key !== `${labels.join()}/images/1.jpg`)).toEqual([]);
});

test('two uploads of one name to Label Studio are ambiguous, and disagreeing annotators are noted', async () => {
  const createCsv = (prefix) =>
    `annotation_id,annotator,id,image,kind\n1,1,1,/data/upload/1/00000000-a.jpg,cat\n2,2,1,/data/upload/1/${prefix}-a.jpg,dog\n`;
  expect((await preview(createCsv('11111111'))).ambiguous.map(({ line }) => line)).toEqual([2, 3]);
  expect((await preview(createCsv('00000000'))).notes).toEqual([expect.stringMatching(/disagree on 1 /)]);
});

test('a row that names a stack labels each of its pages', async () => {
  const keys = ['s.tif#page=1', 's.tif#page=2'];
  expect(getLabels(await preview('file,label\ns.tif,cell\ns.tif#page=2,sharp\n', keys))).toEqual({
    [keys[0]]: ['cell'],
    [keys[1]]: ['cell', 'sharp'],
  });
});

test('a bundle holds annotations and embedded keywords, and no image', async () => {
  const files = {
    'pets/a.jpg': `\xff\xd8<x<?xpacket?>${xmp('cat', 'no')}pixels`,
    'pets/Café (2).xmp': xmp('cat'),
    'pets/empty.jpg': 'pixels',
    '.git/a.xml': '<',
  };
  const archive = await bundleAnnotations(
    Object.entries(files).map(([path, text]) => ({ path, read: async () => encodeText(text) })),
  );
  expect(Buffer.from(archive).includes('pixels')).toBe(false);
  expect(getLabels(await preview(archive))).toEqual(EXPECTED);
});

test.each<[string | Uint8Array, RegExp]>([
  [JSON.stringify({ ...coco, categories: [{ id: 0, name: 'cat' }] }), /annotation 1 has the category_id "5"/],
  [JSON.stringify({ ...coco, categories: undefined }), /no "categories"/],
  [JSON.stringify([{ image_id: 1, category_id: 1, bbox: [] }]), /COCO results/],
  [zip({ ...YOLO, 'classes.txt': 'cat' }), /labels\/a.txt has the class number 1, which classes.txt/],
  [zip({ 'a.txt': '0 1 1 1 1\n0 1 1', 'b.txt': '' }), /a.txt: Line 2 /],
  [zip({ 'a.xml': voc('a.jpg', 'R&D'), 'b.xml': voc('b.jpg') }), /a.xml: .* not valid XML/],
  [zip({ 'labels.csv': 'a.jpg,cat' }), /holds no Pascal VOC/],
  [YOLO['labels/a.txt'], /one YOLO label file/],
  ['<annotations><image name="a.jpg"/></annotations>', /CVAT XML/],
  [Buffer.from('d0cf11e0a1b11ae1', 'hex'), /an XLS workbook/],
  [Buffer.from('\x89HDF\r\n\x1a\n', 'latin1'), /an HDF5 file/],
  [zip({ 'META-INF/manifest.xml': '' }), /an OpenDocument file/],
  [zip({ 'model/data.pkl': '' }), /a PyTorch file/],
])('an unusable file is refused by its cause (%#)', async (content, cause) => {
  await expect(preview(content)).rejects.toMatchObject({
    code: 'INVALID_TABLE',
    message: expect.stringMatching(cause),
  });
});

test('an archive that unpacks past the limit is refused before it is unpacked', async () => {
  const archive = Buffer.from(zip({ 'a.xml': voc('a.jpg') }));
  archive.writeUInt32LE(300e6, archive.indexOf('PK\x01\x02') + 24);
  await expect(preview(archive)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test('a corrupted export gives a preview or a refusal', async () => {
  const files = Object.values(EXPORTS).map((content) => encodeExport(content));
  const changes = fc.array(
    fc.tuple(fc.noBias(fc.nat(99_999)), fc.constantFrom(...Buffer.from('\0\n"<>[]{},:/0a\xff', 'latin1'))),
    { minLength: 1, maxLength: 2 },
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...files), changes, async (file, changes) => {
      const bytes = file.slice();
      for (const [offset, value] of changes) bytes[offset % file.length] = value;
      const outcome = await preview(bytes).catch((error) => error);
      if (!outcome.images)
        expect(`${outcome.code} ${outcome.stack}`).toMatch(/^(INVALID_TABLE|LIMIT_EXCEEDED) /);
    }),
    { seed: 19, numRuns: 600 * Number(process.env.KOLMO_FUZZ ?? 1) },
  );
});
