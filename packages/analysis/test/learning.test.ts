import { getRow } from '@kolmo/core/math';
import { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import { selectVectors } from '@kolmo/index';
import { Workspace } from '@kolmo/search/algebra';
import { auto, Collection, kindOf, KINDS, range, upload } from '../../search/test/collection.js';
import {
  classifyExamples,
  createTuning,
  evaluateTuning,
  findClusters,
  suggestLabels,
  trainLabelModel,
} from '../src/index.js';
import { scoreLabels, Training } from '../src/learning/classifier.js';

const workerPool = new WorkerPool({ threads: 2 });
const ALL = range(1, 420);
const sorted = (ids: number[]) => ids.toSorted((a, b) => a - b);

let collection: Collection;
beforeAll(async () => {
  collection = await Collection.of(workerPool, ALL);
});
afterAll(() => workerPool.close());

describe('learning', () => {
  const classes = (count: number) =>
    range(0, KINDS - 1).map((kind) => range(1, count).filter((id) => kindOf(id) === kind));

  test('suggests the right labels, and doubts the wrong one', async () => {
    const labelled = [[], ...classes(50)];
    labelled[1].push(labelled[3].pop()!);
    const { suggestions, doubts } = await suggestLabels(collection.index, labelled);
    expect(sorted(suggestions.map(({ id }) => id))).toEqual(range(51, 420));
    expect(suggestions.filter(({ id, label }) => label - 1 !== kindOf(id)).length).toBeLessThan(8);
    expect(suggestions[0].confidence).toBeLessThan(suggestions.at(-1)!.confidence);
    expect(doubts).toMatchObject([{ id: 47, label: 1, likelier: 3 }]);
    await expect(suggestLabels(collection.index, [[1, 2], [9999]])).rejects.toMatchObject({
      code: 'TOO_FEW_LABELS',
    });
  });

  test('calls a kind without a label unknown, gathers it into a new class, and classifies as it suggests', async () => {
    const labelled = classes(50).slice(0, 4);
    const { suggestions, newClasses } = await suggestLabels(collection.index, labelled);
    const unknownIds = suggestions.filter(({ isUnknown }) => isUnknown).map(({ id }) => id);
    const unseenIds = ALL.filter((id) => kindOf(id) === 4);
    expect(unknownIds).toEqual(expect.arrayContaining(unseenIds));
    expect(unknownIds.length).toBeLessThan(unseenIds.length + 30);
    expect(Math.max(...suggestions.map((row) => (row.isUnknown ? row.confidence : 0)))).toBeLessThan(0.5);
    expect(new Set([...newClasses[0]].map(kindOf))).toEqual(new Set([4]));

    const snapshot = collection.index.getSnapshot();
    const model = await trainLabelModel(snapshot, labelled);
    const sample = suggestions.filter(({ id }) => id % 7 === 0);
    expect(
      await classifyExamples(
        snapshot,
        model,
        sample.map(({ id }) => upload(id)),
      ),
    ).toEqual(
      sample.map(({ label, confidence, isUnknown }) => ({
        label: isUnknown ? undefined : label,
        confidence: expect.closeTo(confidence, 4),
      })),
    );
  });

  test('doubts wrong labels that vouch for each other, if they were accepted from suggestions', async () => {
    const labelled = classes(50).slice(0, 4);
    const suggestedIds = range(51, 150).filter((id) => kindOf(id) === 4);
    labelled[0].push(...suggestedIds);
    expect((await suggestLabels(collection.index, labelled)).doubts).toEqual([]);
    const { doubts } = await suggestLabels(collection.index, labelled, { suggestedIds });
    expect(sorted(doubts.map(({ id }) => id))).toEqual(suggestedIds);
  });

  test('clusters hold one kind each, and every image once', async () => {
    const clusters = (await findClusters(collection.index)).map(({ ids }) => [...ids]);
    expect(sorted(clusters.flat())).toEqual(ALL);
    expect(clusters.filter((ids) => new Set(ids.map(kindOf)).size > 1)).toEqual([]);
  });

  test('a tuning joins kinds that share a label, and gains nothing from labels that mean nothing', async () => {
    const labelled = range(1, 200);
    const [a, b, c, d, e] = classes(200);
    const tuning = createTuning('joined', () => [[...a, ...c], b, d, e]);
    const measure = { ...auto, learned: true };
    const within = { ids: range(201, 420) };
    const joined = async (options: object) =>
      (await collection.ids({ like: [{ id: 205 }], within, first: 87, ...options })).filter((id) =>
        [0, 2].includes(kindOf(id)),
      ).length;
    expect(await joined({ measure, tuning })).toBe(87);
    expect(await joined({})).toBeLessThan(80);
    await expect(collection.ids({ like: [{ id: 1 }], measure })).rejects.toMatchObject({ code: 'NOT_TUNED' });

    const heldOut = await evaluateTuning(
      collection.index,
      [0, 1].map((side) => labelled.filter((id) => id % 2 === side)),
    );
    expect(heldOut.tuned).toBeLessThan(0.6);
  });
});

test("an example's leave-one-out scores are close to those of a fit without it", () => {
  const [random, workspace, dimensions, stride] = [seededRandom(2), new Workspace(), 94, 124];
  const examples = range(0, 29).map((position) => ({ position, labels: [position % 3] }));
  const vectors = {
    values: new Int8Array(examples.length * stride).map(() => 254 * (random() - 0.5)),
    dimensions,
    offsets: Uint32Array.from(examples, ({ position }) => position * stride),
  };
  const scoreFirst = ({ classifier }: Training) =>
    getRow(scoreLabels(workspace, classifier, selectVectors(vectors, [0])), 0);
  const training = new Training(workspace, vectors, examples, 3);
  expect(scoreFirst(training)[0]).toBeGreaterThan(0.55);
  const expected = scoreFirst(new Training(workspace, vectors, examples.slice(1), 3));
  const [actual] = training.computeLeaveOneOutScores();
  expect(Math.max(...actual.map((score, label) => Math.abs(score - expected[label])))).toBeLessThan(0.15);
});
