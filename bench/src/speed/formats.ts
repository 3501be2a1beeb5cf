/** One row for each reader of a less common format. */
import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { DEFAULT_MEASURE, parseMeasure, seededRandom } from '@kolmo/distance';
import { Analyser } from '@kolmo/imaging';
import {
  matchLabels,
  readLabelFile,
  readVectorTable,
  writeLabels,
  writeVectorParquet,
  type KeyedVector,
} from '@kolmo/tables';
import { zipSync } from 'fflate';
import { dataset, median, medianTime, range, timed, type Row, type Section } from '../common/harness.js';

const IMAGE_FILES = {
  'DICOM, uncompressed': 'dicom/693_UNCR.dcm',
  'DICOM, RLE': 'dicom/OBXXXX1A_rle.dcm',
  'DICOM, lossless JPEG': 'dicom/JPEG-LL.dcm',
  'DICOM, JPEG-LS': 'dicom/JLSL_RGB_ILV1.dcm',
  'DICOM, JPEG 2000': 'dicom/693_J2KR.dcm',
  'OME-TIFF, 3 channels of 5 slices': 'ome-tiff/multi-channel-z-series.ome.tif',
  'camera raw, NEF': 'raw/iss030e122639.NEF',
  'JPEG XL, lossy': 'jxl/bench_oriented_brg.jxl',
};
const IMAGE_COUNT = 10_000;
const DIMENSIONS = 512;
const TABLE_REPEATS = 3;

async function* measureImages(): AsyncIterable<Row> {
  const analyser = new Analyser({ threads: 1 });
  const measures = [parseMeasure(DEFAULT_MEASURE)];
  try {
    for (const [name, file] of Object.entries(IMAGE_FILES)) {
      const source = { bytes: await readFile(dataset(`formats-extra/${file}`)) };
      const { width, height } = await analyser.analyse(source, measures);
      const milliseconds = await medianTime(5, () => analyser.analyse(source, measures));
      yield { work: `the signature of ${name}, ${width}×${height}`, milliseconds };
    }
  } finally {
    await analyser.close();
  }
}

async function measureMedian(work: () => Promise<void>): Promise<number> {
  const times: number[] = [];
  while (times.length < TABLE_REPEATS) times.push(await timed(work));
  return median(times);
}

async function createLabelFiles(keys: readonly string[]): Promise<Record<string, Uint8Array>> {
  const getClass = (index: number): string => `class ${index % 10}`;
  const zipSidecars = (extension: string, getText: (index: number) => string): Uint8Array =>
    zipSync(
      Object.fromEntries(keys.map((_, index) => [`${index}.${extension}`, Buffer.from(getText(index))])),
      { level: 0 },
    );
  const coco = {
    images: keys.map((key, id) => ({ id, file_name: key })),
    categories: range(10).map((id) => ({ id, name: getClass(id) })),
    annotations: keys.map((_, id) => ({ image_id: id, category_id: id % 10, bbox: [1, 1, 9, 9] })),
  };
  const tasks = keys.map((key, index) => ({
    data: { image: `/data/upload/1/0a1b2c3d-${key}` },
    annotations: [{ result: [{ value: { choices: [getClass(index)] } }] }],
  }));
  return {
    COCO: Buffer.from(JSON.stringify(coco)),
    'Label Studio JSON': Buffer.from(JSON.stringify(tasks)),
    'Pascal VOC': zipSidecars(
      'xml',
      (index) => `<annotation><object><name>${getClass(index)}</name></object></annotation>`,
    ),
    YOLO: zipSidecars('txt', (index) => `${index % 10} 0.5 0.5 0.2 0.2\n`),
    XMP: zipSidecars(
      'xmp',
      (index) =>
        `<rdf:RDF><rdf:Description><dc:subject><rdf:Bag><rdf:li>${getClass(index)}</rdf:li></rdf:Bag></dc:subject></rdf:Description></rdf:RDF>`,
    ),
    Parquet: await writeLabels(
      keys.map((key, index) => ({ key, labels: [getClass(index)] })),
      'parquet',
    ),
  };
}

async function* measureVectors(keys: readonly string[]): AsyncIterable<Row> {
  const values = new Float32Array(keys.length * DIMENSIONS).map(seededRandom(1));
  const rows: KeyedVector[] = keys.map((key, row) => ({
    key,
    vector: values.subarray(row * DIMENSIONS, (row + 1) * DIMENSIONS),
  }));
  const subject = `${keys.length.toLocaleString('en')} vectors of ${DIMENSIONS} values`;
  let parquet = Buffer.alloc(0);
  const milliseconds = await measureMedian(async () => {
    parquet = Buffer.concat(await Array.fromAsync(writeVectorParquet(Readable.from([rows]))));
  });
  yield { work: `write ${subject} as Parquet`, milliseconds };
  const header =
    `{'descr': '<f4', 'fortran_order': False, 'shape': (${keys.length}, ${DIMENSIONS}), }`.padEnd(117);
  const npy = Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\0\x76\0${header}\n`, 'latin1'),
    new Uint8Array(values.buffer),
  ]);
  for (const [name, bytes] of Object.entries({
    Parquet: parquet,
    NPZ: zipSync({ 'x.npy': npy }, { level: 0 }),
  })) {
    const readVectors = async (): Promise<void> => {
      if ((await readVectorTable(bytes)).values.at(-1) !== values.at(-1))
        throw new Error(`${name} was misread.`);
    };
    yield { work: `read ${subject} from ${name}`, milliseconds: await measureMedian(readVectors) };
  }
}

export default {
  name: 'formats',
  title: 'Less common formats',
  async *rows() {
    yield* measureImages();
    const keys = range(IMAGE_COUNT).map((index) => `${index}.jpg`);
    for (const [name, bytes] of Object.entries(await createLabelFiles(keys))) {
      const readLabels = async (): Promise<void> => {
        const { images } = await matchLabels(await readLabelFile(bytes), keys);
        if (images.length !== IMAGE_COUNT) throw new Error(`${name} matched ${images.length} images.`);
      };
      const work = `read and match the labels of ${IMAGE_COUNT.toLocaleString('en')} images, ${name}`;
      yield { work, milliseconds: await measureMedian(readLabels) };
    }
    yield* measureVectors(keys);
  },
} satisfies Section;
