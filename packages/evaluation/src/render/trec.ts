import { TimeSlicer } from '@kolmo/core';
import { makePlan } from '../plan/plan.js';
import type { QueryScores, Report } from '../model/report.js';
import type { Setup } from '../model/setup.js';
import { createQrelsFormatter, toTrecName } from '@kolmo/tables';

/** The name of the file for a measure's TREC run. */
export function trecFileName(measure: string): string {
  return `${measure.replace(/[^\w=.+-]/g, '_')}.run`;
}

/** One measure's results as a TREC run. trec_eval sorts by score, so the scores fall with the rank and never tie. */
export async function renderRun(
  { images }: Report,
  { measure, queries, top }: QueryScores,
  timeSlicer: TimeSlicer,
): Promise<string> {
  const names = await timeSlicer.map(images, ({ name }) => toTrecName(name));
  const tag = toTrecName(measure);
  const blocks = await timeSlicer.map(top, (results, index) =>
    results
      .map(
        (result, i) => `${names[queries[index]]} Q0 ${names[result]} ${i + 1} ${results.length - i} ${tag}\n`,
      )
      .join(''),
  );
  return blocks.join('');
}

/** The relevant images of each of a setup's queries as TREC qrels, a query at a time, to go with its run files. */
export async function* renderQrels(setup: Setup): AsyncGenerator<string> {
  const timeSlicer = new TimeSlicer(setup.signal);
  const { queries, gallery, items } = await makePlan(setup, timeSlicer);
  const judgements = setup.truth?.relevance === 'judgements' ? setup.truth.judgements : [];
  const formatLine = createQrelsFormatter(judgements.map(({ grade }) => grade));
  for (const query of queries) {
    const { ids, grades } = gallery.qrels(query);
    const lines = await timeSlicer.map(ids, (id, i) =>
      formatLine({ query: query.image.name, file: items[id - 1].image.name, grade: grades[i] }),
    );
    yield lines.join('');
  }
}
