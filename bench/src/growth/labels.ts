import assert from 'node:assert/strict';
import { writeLabels } from '@kolmo/tables';
import { IN, type Session } from './session.js';

/** Every other image, labelled by its folder. */
export function labelledHalf(keys: readonly string[]): { key: string; labels: string[] }[] {
  return keys.toSorted().flatMap((key, at) => (at % 2 === 0 ? { key, labels: [key.split('/')[0]] } : []));
}

/** Leaves the images of `labelledHalf` labelled. */
export async function labelRows(session: Session): Promise<void> {
  const { watch, keys } = session;
  const labelled = labelledHalf(keys);
  const base64 = Buffer.from(await writeLabels(labelled, 'csv')).toString('base64');
  await watch.all('import labels for half of the images', () =>
    session.ask(`mutation ($file: LabelFile!) { importLabels(${IN}, file: $file) { edit { id } } }`, {
      file: { name: 'labels.csv', base64 },
    }),
  );
  await watch.all('export the labels', () => session.download('labels'));

  const all = await watch.all('label every image', () =>
    session.edit(`labelImages(${IN}, images: { filter: {} }, add: ["all"])`, keys.length),
  );
  await watch.few('label one image under a new label, and undo it', async (call) =>
    session.undo(
      await session.edit(`labelImages(${IN}, images: { keys: ["${keys[call]}"] }, add: ["one"])`, 1),
    ),
  );
  await watch.few('rename a label, and undo it', async () =>
    session.undo(await session.edit(`renameLabel(${IN}, name: "all", to: "every")`, 1)),
  );
  await watch.all('undo the labelling of every image', () => session.undo(all));
  await watch.all('set the metadata of every image', () =>
    session.edit(`setMetadata(${IN}, images: { filter: {} }, metadata: { site: "north" })`, keys.length),
  );

  await watch.few('the labels with their counts', async () => {
    const count = await session.read('unlabelledCount labels { name imageCount }');
    assert.equal(count, keys.length - labelled.length);
  });
  await watch.few('a page of the history', () => session.read('edits(first: 20) { nodes { summary } }'));
}
