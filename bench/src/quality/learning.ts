/** What clicks and labels add: feedback, suggestions and tuning. */
import { suggestLabels, evaluateTuning } from '@kolmo/analysis';
import type { WorkerPool } from '@kolmo/core/workers';
import { SearchIndex, signatureMeasure, type Match } from '@kolmo/search';
import { publicSet, type ImageSet } from '../common/sets.js';
import { checkFloor, markdownTable } from '../common/table.js';

const PAGE = 20;
const LABELS_A_CLASS = 10;
const DRAWS = 10;

function classesOf({ images }: ImageSet): number[][] {
  const labels = [...new Set(images.map(({ labels }) => labels[0]))];
  return labels.map((label) => images.filter(({ labels }) => labels[0] === label).map(({ id }) => id));
}

/** P@20 among the images that the first page did not show: on the second page, and after marking the first. */
async function feedback(index: SearchIndex, { images }: ImageSet): Promise<[number, number]> {
  let [paging, marking] = [0, 0];
  for (const example of images) {
    const fits = ({ id }: Match): boolean => images[id - 1].labels[0] === example.labels[0];
    const query = { like: [example], measure: signatureMeasure, first: PAGE };
    const { matches, endCursor } = await index.search(query);
    const [second, marked] = await Promise.all([
      index.search({ ...query, after: endCursor! }),
      index.search({
        ...query,
        like: [example, ...matches.filter(fits)],
        unlike: matches.filter((match) => !fits(match)),
      }),
    ]);
    paging += second.matches.filter(fits).length;
    marking += marked.matches.filter(fits).length;
  }
  return [paging / PAGE / images.length, marking / PAGE / images.length];
}

/** The mean accuracy over draws of labelled images that do not overlap. */
async function suggestionAccuracy(index: SearchIndex, classes: number[][]): Promise<number> {
  let accuracy = 0;
  for (let draw = 0; draw < DRAWS; draw++) {
    const { suggestions } = await suggestLabels(
      index,
      classes.map((ids) => ids.slice(draw * LABELS_A_CLASS, (draw + 1) * LABELS_A_CLASS)),
    );
    accuracy +=
      suggestions.filter(({ id, label }) => classes[label].includes(id)).length / suggestions.length / DRAWS;
  }
  return accuracy;
}

export async function learningTable(workerPool: WorkerPool): Promise<string> {
  const [small, large] = [await publicSet('corel-1000'), await publicSet('corel-5k/images')];
  const open = ({ images, load }: ImageSet): Promise<SearchIndex> =>
    SearchIndex.open({ workerPool, load, entries: images });
  const index = await open(small);
  const [paging, marking] = await feedback(index, small);
  const accuracy = await suggestionAccuracy(index, classesOf(small));
  const heldOut = await evaluateTuning(await open(large), classesOf(large));
  checkFloor('P@20 after feedback', marking, 0.9);
  checkFloor('the accuracy of suggestions', accuracy, 0.83);
  return markdownTable(
    ['feature', 'set, metric', 'without', 'with'],
    [
      [
        'one round of feedback on the top 20',
        'corel-1000, P@20 among unseen images',
        paging.toFixed(3),
        marking.toFixed(3),
      ],
      [
        `suggestions from ${LABELS_A_CLASS} labels a class`,
        'corel-1000, accuracy on the rest',
        '',
        accuracy.toFixed(3),
      ],
      [
        'tuning on two thirds of the labels',
        `corel-5k, P@${heldOut.cutoff} within the other third`,
        heldOut.auto.toFixed(3),
        heldOut.tuned.toFixed(3),
      ],
    ],
  );
}
