import { type Duplicates, findDuplicates } from '@kolmo/analysis';
import type { DirectoryImage, ImageDirectory } from '../local/directory.js';
import { count, printJson, printSkipped, printTable, warn } from '../terminal/output.js';
import { runSearch, UNREAD_REASON, withDirectory } from './duplicates-search.js';
import type { DuplicatesOptions } from './duplicates.js';

type Role = 'keep' | 'identical' | 'copy' | 'variant';

interface Member {
  image: DirectoryImage;
  role: Role;
  /** From the group's keeper. A variant has none. */
  distance?: number;
}

/** The groups of copies, and then the sets of variants. */
function listMembers({ images }: ImageDirectory, { groups, variants }: Duplicates): Member[][] {
  return [
    ...groups.map((group) =>
      group.map(({ id, distance }, rank): Member => {
        const isIdentical = images[id].hash === images[group[0].id].hash;
        return {
          image: images[id],
          role: rank === 0 ? 'keep' : isIdentical ? 'identical' : 'copy',
          distance,
        };
      }),
    ),
    ...variants.map((ids) => ids.map((id): Member => ({ image: images[id], role: 'variant' }))),
  ];
}

async function writeSheet(
  outputPath: string,
  name: string,
  summary: string,
  groups: Member[][],
): Promise<void> {
  const { writeContactSheet } = await import('../reports/contact-sheet.js');
  const sections = groups.map((members, index) => ({
    heading: `Group ${index + 1}: ${members[0].role === 'variant' ? 'variants' : 'copies'}`,
    images: members.map(({ image: { path, source }, role }) => ({
      path,
      source,
      caption: role,
      isHighlighted: role === 'keep',
    })),
  }));
  await writeContactSheet(outputPath, { title: `Duplicates in ${name}`, summary, sections });
}

async function printDuplicates(
  directory: ImageDirectory,
  name: string,
  { json, html }: DuplicatesOptions,
): Promise<void> {
  const { images } = directory;
  const searched = images.map((image) => ({ directory, image }));
  const duplicates = await runSearch(directory, [], searched, findDuplicates);
  const { groups, variants, unread } = duplicates;
  const getPath = (id: number): string => images[id].path;
  const skipped = [
    ...directory.skipped,
    ...unread.map((id) => ({ path: getPath(id), reason: UNREAD_REASON })),
  ];
  const memberLists = listMembers(directory, duplicates);
  const summary =
    groups.length === 0
      ? `No copies among the ${count(images.length, 'image')} in ${name}.`
      : `${count(groups.length, 'group')} among ${count(images.length, 'image')}. No file was changed.`;
  if (json) {
    printJson({
      groups: groups.map((group) => group.map(({ id }) => getPath(id))),
      distances: groups.map((group) => group.map(({ distance }) => distance)),
      variants: variants.map((ids) => ids.map(getPath)),
      skipped,
      images: images.length,
    });
  } else {
    printSkipped(skipped);
    const rows = memberLists.flatMap((members, index) =>
      members.map(({ image, role, distance }) => [
        String(index + 1),
        role,
        distance?.toFixed(3) ?? '',
        image.path,
      ]),
    );
    if (rows.length > 0) printTable(['group', 'role', 'distance', 'path'], rows);
    warn(summary);
    if (variants.length > 0)
      warn(
        `${count(variants.length, 'set')} of variants. Each variant shows something that the others lack, so keep them all.`,
      );
  }
  if (html) await writeSheet(html, name, summary, memberLists);
}

export function listDuplicates(path: string, options: DuplicatesOptions): Promise<void> {
  return withDirectory(path, (directory) => printDuplicates(directory, path, options));
}
