import { strToU8, unzipSync, zipSync } from 'fflate';
import { readLabelFile, writeLabels } from '../src/index.js';

const KEYS = ['tile_x0000_y0002.png', 'tile_x0041_y0002.png', 'é_x0010_x0011_.png', 'a_x005F_b_x000D_.png'];

test('keys that look like XLSX escapes survive an export and an import', async () => {
  const workbook = await writeLabels(
    KEYS.map((key) => ({ key, labels: [key] })),
    'xlsx',
  );
  expect((await readLabelFile(workbook)).rows).toMatchObject(KEYS.map((file) => ({ file, labels: [file] })));
});

test('unescaped keys, as openpyxl writes them, are literal, and an escaped line break is decoded', async () => {
  const keys = KEYS.slice(0, 3);
  const rows = [['file', 'label'], ...keys.map((key) => [key, 'a_x000D_b'])].map((cells, row) => {
    const xml = cells.map(
      (text, column) => `<c r="${'AB'[column]}${row + 1}" t="inlineStr"><is><t>${text}</t></is></c>`,
    );
    return `<row r="${row + 1}">${xml.join('')}</row>`;
  });
  const workbook = zipSync({
    ...unzipSync(await writeLabels([], 'xlsx')),
    'xl/worksheets/sheet1.xml': strToU8(`<worksheet><sheetData>${rows.join('')}</sheetData></worksheet>`),
  });
  expect((await readLabelFile(workbook)).rows).toMatchObject(
    keys.map((file) => ({ file, labels: ['a', 'b'] })),
  );
});
