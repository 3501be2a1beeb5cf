import { Client } from '../server/client.js';
import { readExample, REQUEST_CONCURRENCY } from '../server/examples.js';
import { mapFiles } from '../terminal/file-failures.js';
import { Progress } from '../terminal/progress.js';
import { type FileClassification, reportClassifications } from './classify-report.js';
import type { ClassifyOptions } from './classify.js';

const CLASSIFY = `query ($collection: String!, $image: Example!) {
  classify(collection: $collection, image: $image) { label confidence }
}`;

export async function classifyInCollection(
  paths: readonly string[],
  collection: string,
  options: ClassifyOptions,
): Promise<void> {
  const client = await Client.connect(options);
  async function classifyFile(path: string): Promise<FileClassification> {
    const { classify } = await client.request<{ classify: Omit<FileClassification, 'path'> }>(CLASSIFY, {
      collection,
      image: await readExample(path),
    });
    return { path, ...classify };
  }
  const outcomes = await Progress.during('Classifying', paths.length, (progress) =>
    mapFiles(paths, REQUEST_CONCURRENCY, (path) => classifyFile(path).finally(() => progress.advance())),
  );
  reportClassifications(outcomes, [], options.json);
}
