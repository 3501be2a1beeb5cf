import { IN, COLLECTION, type Session } from './session.js';

export async function suggestionRows(session: Session): Promise<void> {
  const { watch } = session;
  const suggestions = (offset: number): Promise<unknown> =>
    session.ask(
      `{ labelSuggestions(${IN}, offset: ${offset}) { totalCount nodes { label image { key } } } }`,
    );
  const clusters = (): Promise<unknown> =>
    session.ask(`{ clusters(${IN}, count: 20) { imageCount images(first: 4) { key } } }`);
  await watch.all('suggestions after a change of labels', () => suggestions(0));
  await watch.few('their next page', suggestions);
  await watch.all('clusters', clusters);
  await watch.few('the clusters again', clusters);
  await watch.all('tune from labels', () => session.job(`startTuning(${IN})`));
}

export async function runRows(session: Session): Promise<void> {
  const { watch, server } = session;
  const id = await watch.all('a run of 100 queries', async () => {
    const run = await session.ask<{ id: string; job: { id: string } }>(
      `mutation { startEvaluation(${IN}, measures: ["auto"], options: { sample: 100 }) { id job { id } } }`,
    );
    await server.finish(run.job.id);
    return run.id;
  });
  await watch.few('its figures and worst queries', () =>
    session.ask(`{ collection(name: "${COLLECTION}") { run(id: ${id}) {
      results { map answers { nodes { query { key } } } } } } }`),
  );
}
