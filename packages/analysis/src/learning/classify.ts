import { packByteTable, type ByteTable } from '@kolmo/core';
import { listSketches } from '@kolmo/index';
import { QueryRanker, signatureMeasure, type Example, type Snapshot } from '@kolmo/search';
import { learningTasks } from './task-table.js';
import { requireTwoLabels, type Classes } from './training-set.js';

export interface Classification {
  /** An index into the classes, or undefined if the image fits none. */
  readonly label?: number;
  /** The probability that the best label is right. It is below 0.5 if the image fits none. */
  readonly confidence: number;
}

/** A serialised `LabelModel`, which is valid until `snapshot`'s projection or the classes change. */
export async function trainLabelModel(
  { reader, dependencies }: Snapshot,
  classes: Classes,
): Promise<ByteTable> {
  requireTwoLabels(classes.length);
  const task = { ...(await reader.readVectors({ within: { ids: classes.flat() } })), classes };
  return packByteTable(
    [await dependencies.workerPool.run(learningTasks, 'serialiseLabelModel', task)],
    crypto.randomUUID(),
  );
}

/** The answer that a suggestion would give for each of `examples`, which need not be stored. */
export async function classifyExamples(
  snapshot: Snapshot,
  model: ByteTable,
  examples: readonly Example[],
): Promise<Classification[]> {
  const ranker = new QueryRanker(snapshot, { measure: signatureMeasure });
  const sketches = await Promise.all(
    examples.map(async (example) => ranker.getSketch(await ranker.resolveExample(example))),
  );
  return snapshot.dependencies.workerPool.run(learningTasks, 'classifyVectors', {
    model,
    ...listSketches(sketches),
  });
}
