/**
 * Applies random file operations and imports. Each seed of a picture is one lineage: the picture, its copies and its
 * edits. A lineage gets its own label when it first appears.
 */
import { hash } from 'node:crypto';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { expect, test } from '@jest/globals';
import { seededRandom } from '@kolmo/distance';
import { TestCollection } from './support/lifecycle.js';
import { createEditedImage, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();
const STEP_COUNT = 70;
const NAMES = ['', 'a/', 'b/', 'share/'].flatMap((directory) => [0, 1, 2].map((n) => `${directory}${n}.ppm`));

interface Content {
  lineage: number;
  level: number;
}

const encode = ({ lineage, level }: Content) => createEditedImage(lineage, level);
const seeds = Array.from({ length: 4 * Number(process.env.KOLMO_FUZZ ?? 1) }, (_, index) => index + 1);

test.each(seeds)('every label is on its content or in the trash, with seed %d', async (seed) => {
  const random = seededRandom(seed);
  const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)];
  const collection = new TestCollection(server, await server.createCollection(`model ${seed}`));
  const files = new Map<string, Content>();
  const lineageByHash = new Map<string, number>();
  const labelledLineages = new Set<number>();
  const log: string[] = [];
  let unmountedFiles: [string, Content][] | undefined;
  let directory = 'photos';
  let nextLineage = 1000 * seed;
  let nextLevel = 1;

  const getPath = (name: string) => collection.getPath(`${directory}/${name}`);
  const pickFile = () => pick([...files.keys()].filter((name) => !name.startsWith('fixed')));
  const pickName = () => pick(NAMES.filter((name) => !unmountedFiles || !name.startsWith('share/')));
  async function writeContent(name: string, content: Content) {
    files.set(name, content);
    lineageByHash.set(hash('sha256', encode(content)), content.lineage);
    await writeFiles(getPath(''), { [name]: encode(content) });
  }
  async function deleteFile(name: string) {
    files.delete(name);
    await rm(getPath(name));
  }

  async function importAndCheck(options: string) {
    const before = await collection.getImages();
    const job = await collection.runImport(directory, options);
    expect(job).toMatchObject({ state: 'SUCCEEDED', done: files.size, skipped: { nodes: [] } });
    const [images, trash] = [await collection.getImages(), await collection.getTrash()];
    const present = images.filter(({ missing }) => !missing);
    expect(Object.fromEntries(present.map(({ key, hash }) => [key, hash]))).toEqual(
      Object.fromEntries([...files].map(([name, content]) => [name, hash('sha256', encode(content))])),
    );
    const labelled = [...images, ...trash].filter(({ labels }) => labels.length > 0);
    for (const image of labelled) expect(image.labels).toEqual([`lineage ${lineageByHash.get(image.hash)}`]);
    expect(new Set(labelled.map(({ hash }) => lineageByHash.get(hash)))).toEqual(labelledLineages);
    // Labelled content that is on disk has its label, unless a user deleted that image or it was merged before.
    const candidates = [...before, ...trash.filter(({ reason }) => reason === 'MISSING')];
    for (const { hash, labels } of candidates.filter(({ labels }) => labels.length > 0)) {
      if (present.some((image) => image.hash === hash))
        expect(present.flatMap((image) => image.labels)).toContain(labels[0]);
    }
    const counts = await collection.query(
      'imageCount labels { imageCount } images(filter: { unlabelled: false }) { totalCount }',
    );
    const labelledCount = images.filter(({ labels }) => labels.length > 0).length;
    expect(counts).toMatchObject({ imageCount: images.length, images: { totalCount: labelledCount } });
    expect(counts.labels.reduce((sum: number, label: any) => sum + label.imageCount, 0)).toBe(labelledCount);
    const { keys } = await server.similar(collection.name, { key: 'fixed0.ppm' }, { first: 1000 });
    expect([...keys, 'fixed0.ppm'].sort()).toEqual(images.map(({ key }) => key).sort());

    for (const image of present) {
      const lineage = lineageByHash.get(image.hash)!;
      if (labelledLineages.has(lineage)) continue;
      labelledLineages.add(lineage);
      await collection.addLabel(image.key, `lineage ${lineage}`);
    }
  }

  const operations: Record<string, (from: string, to: string) => Promise<unknown>> = {
    create: (_, to) => writeContent(to, { lineage: nextLineage++, level: 0 }),
    copy: (from, to) => writeContent(to, files.get(from)!),
    edit: (from) => writeContent(from, { ...files.get(from)!, level: 1 + (nextLevel++ % 12) }),
    deleteFile,
    async move(from, to) {
      const content = files.get(from)!;
      await mkdir(dirname(getPath(to)), { recursive: true });
      await rename(getPath(from), getPath(to));
      files.delete(from);
      files.set(to, content);
    },
    async swap(from) {
      const other = pickFile();
      const [first, second] = [files.get(from)!, files.get(other)!];
      await writeContent(from, second);
      await writeContent(other, first);
    },
    async toggleMount() {
      if (unmountedFiles) for (const [name, content] of unmountedFiles) await writeContent(name, content);
      unmountedFiles = unmountedFiles ? undefined : [...files].filter(([name]) => name.startsWith('share/'));
      for (const [name] of unmountedFiles ?? []) await deleteFile(name);
    },
    async renameDirectory() {
      await importAndCheck('removeMissing: true');
      await rename(getPath(''), collection.getPath(`${directory}x`));
      directory += 'x';
    },
    deleteImage: (from) => collection.mutate('deleteImage', `key: "${from}"`),
    runImport: () => importAndCheck(''),
    removeMissing: () => importAndCheck('removeMissing: true'),
  };

  // Files that never change identify a renamed directory.
  for (let index = 0; index < NAMES.length; index++)
    await writeContent(`fixed${index}.ppm`, { lineage: nextLineage++, level: 0 });
  for (const name of NAMES.slice(3)) await operations.create('', name);
  try {
    await importAndCheck('');
    for (let step = 0; step < STEP_COUNT; step++) {
      const [from, to] = [pickFile(), pickName()];
      const operation = from ? pick(Object.keys(operations)) : 'create';
      log.push(`${operation} ${from} ${to}`);
      await operations[operation](from, to);
    }
    await importAndCheck('');
  } catch (cause) {
    throw new Error(`After these operations:\n${log.join('\n')}`, { cause });
  }
});
