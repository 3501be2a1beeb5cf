import type { TimeSlicer } from '@kolmo/core';
import { append, mean } from '../util/collections.js';
import { headlineMetrics } from '../metrics/metrics.js';
import type { Plan } from '../plan/plan.js';
import type { Confusion, MeasureSummary, QueryScores } from '../model/report.js';

/** Breaks a measure's scores down by the query's class. A query with several classes counts in each. */
export async function breakDown(
  { classes, items, queries, outline }: Plan,
  scores: QueryScores,
  timeSlicer: TimeSlicer,
): Promise<Pick<MeasureSummary, 'byClass' | 'confusion'>> {
  const members = new Map<string, number[]>();
  await timeSlicer.forEach(queries, (query, index) =>
    query.classes.forEach((name) => append(members, name, index)),
  );
  const positions = new Map(classes.map((name, position) => [name, position]));
  const byClass: MeasureSummary['byClass'] = [];
  const confusion: Confusion = { k: outline.cutoffs.at(-1)!, classes: [...classes], cells: [] };

  for (const [row, name] of classes.entries()) {
    const indices = members.get(name);
    if (!indices) continue;
    const means = await timeSlicer.map(headlineMetrics(outline.cutoffs), (metric): [string, number] => [
      metric,
      mean(indices.map((index) => scores.metrics[metric][index])),
    ]);
    byClass.push({ name, queries: indices.length, metrics: Object.fromEntries(means) });

    // A result that has the row's class counts on the diagonal. Any other is shared among its own classes.
    const counts = new Map<number, number>();
    let results = 0;
    await timeSlicer.forEach(indices, (index) => {
      for (const position of scores.top[index].slice(0, confusion.k)) {
        const found = items[position].classes;
        const columns = found.includes(name)
          ? [row]
          : found.length === 0
            ? [-1]
            : found.map((other) => positions.get(other)!);
        for (const column of columns) counts.set(column, (counts.get(column) ?? 0) + 1 / columns.length);
        results++;
      }
    });
    for (const [column, count] of [...counts].sort(([a], [b]) => a - b)) {
      confusion.cells.push({ query: row, result: column < 0 ? null : column, share: count / results });
    }
  }
  return { byClass, confusion };
}
