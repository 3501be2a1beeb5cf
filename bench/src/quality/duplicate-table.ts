import { checkFloor, markdownTable } from '../common/table.js';
import { duplicateQuality, textureGroups, type DuplicateQuality } from './duplicates.js';
import { createKeeperTable } from './keepers.js';
import { createReframingTable, createVariantTable } from './variants.js';

export async function duplicateTable(): Promise<string> {
  const methods = await duplicateQuality();
  const [kolmo] = methods;
  const groups = await textureGroups();
  checkFloor('the recall of duplicates', kolmo.recall, 0.9);
  checkFloor('the precision of duplicates', kolmo.precision, 0.99);
  checkFloor('the number of groups among distinct textures, negated,', -groups, 0);
  const row = (name: string, figure: (quality: DuplicateQuality) => number): string[] => [
    name,
    ...methods.map((quality) => figure(quality).toFixed(3)),
  ];
  const table = await markdownTable(
    ['', ...methods.map(({ method }) => method)],
    [
      row('precision', ({ precision }) => precision),
      row("precision, counting the sets' own copies as mistakes", ({ strictPrecision }) => strictPrecision),
      row('recall', ({ recall }) => recall),
      ...Object.keys(kolmo.byEdit).map((edit) => row(`recall, ${edit}`, ({ byEdit }) => byEdit[edit])),
    ],
  );
  const otherTables = [await createReframingTable(), await createVariantTable(), await createKeeperTable()];
  return `${table}\nGroups that Kolmo finds among the distinct tiles of vistex-54: ${groups}.\n\n${otherTables.join('\n')}`;
}
