import { type Measure, pairDistance } from '@kolmo/distance';
import { encoders } from '@kolmo/distance/measure-files';
import { Analyser } from '@kolmo/imaging';
import type { Command } from 'commander';
import { analyseFile } from '../local/analyse-file.js';
import {
  addVectorOptions,
  addViewOptions,
  resolveMeasure,
  measureOption,
  parseView,
} from '../terminal/options.js';
import type { VectorOptions, ViewOptions } from '../terminal/options.js';
import { print, printJson } from '../terminal/output.js';
import { listVectorFiles } from '../terminal/vector-sets.js';

interface DistanceOptions extends ViewOptions, VectorOptions {
  measure?: Measure;
  json?: boolean;
}

export function registerDistance(program: Command): void {
  const command = program
    .command('distance')
    .description('measure the distance between two images')
    .argument('<a>', 'an image file')
    .argument('<b>', 'another')
    .addOption(measureOption())
    .option('--json', 'print JSON');
  addVectorOptions(addViewOptions(command)).action(async (a: string, b: string, options: DistanceOptions) => {
    const measure = resolveMeasure(options);
    const [x, y] = await extractFeatures([a, b], measure, options);
    const distance = await pairDistance(measure, x, y);
    if (options.json) printJson({ distance, measure: measure.spec });
    else print(String(Number(distance.toPrecision(6))));
  });
}

async function extractFeatures(
  paths: string[],
  measure: Measure,
  options: DistanceOptions,
): Promise<Uint8Array[]> {
  const { feature } = measure;
  const file = feature.input === 'vector' && listVectorFiles(options).get(feature.vectors);
  if (file) {
    const { findNamedVectors, readVectors } = await import('../local/vectors.js');
    return (await findNamedVectors(paths, await readVectors(file), file.path)).map((vector) =>
      feature.extract(vector),
    );
  }
  // One thread: starting a second takes longer than most pictures do.
  const analyser = new Analyser({ threads: 1 });
  try {
    if (feature.input === 'vector') {
      const { encodeSources } = await import('../local/encoded-vectors.js');
      const sources = paths.map((path) => ({ path }));
      const vectors = await encodeSources(
        analyser,
        encoders.get(feature.vectors)!,
        sources,
        parseView(options),
      );
      return vectors.map((vector) => feature.extract(vector));
    }
    const analyses = await Promise.all(
      paths.map((path) => analyseFile(analyser, path, [measure], parseView(options))),
    );
    return analyses.map(({ features }) => features[0]);
  } finally {
    await analyser.close();
  }
}
