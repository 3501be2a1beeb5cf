import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ImageFile } from '../src/image-file.js';
import { createTestDirectory } from './images.js';

const PYTHON = '/usr/bin/python3';
const hasWriters = spawnSync(PYTHON, ['-c', 'import tifffile, osgeo.gdal']).status === 0;
/** KOLMO_FUZZ=20 writes the whole cross product. */
const FRACTION = 0.05 * Number(process.env.KOLMO_FUZZ ?? 1);

(hasWriters ? test : test.skip)(
  "TIFF and JPEG 2000 variants from Debian's python3-gdal and python3-tifffile decode to their source pixels",
  async () => {
    const directory = createTestDirectory({});
    const script = fileURLToPath(new URL('write-tiff-matrix.py', import.meta.url));
    const output = execFileSync(PYTHON, [script, directory, String(FRACTION)], { maxBuffer: 1e8 });
    const cases = JSON.parse(output.toString());
    const decodeFile = async (name) =>
      (await (await ImageFile.open(readFileSync(join(directory, `${name}.tif`)))).rasters(['native']))[0];

    const failures: object[] = [];
    for (const { name, reference, tolerance, isPartial } of cases) {
      const raster = await decodeFile(name).catch((cause) => Promise.reject(new Error(name, { cause })));
      const expected = reference
        ? (await decodeFile(reference)).data
        : readFileSync(join(directory, `${name}.rgb`));
      const maxError = expected.reduce(
        (max, level, index) => Math.max(max, Math.abs(level - raster.data[index])),
        0,
      );
      if (!(maxError <= tolerance) || (raster.isPartial ?? false) !== isPartial)
        failures.push({ name, maxError, isPartial: raster.isPartial });
    }
    expect(failures).toEqual([]);
    expect(cases.length).toBeGreaterThan(400);
  },
  300_000,
);
