/** The floors of the papers' measures, as `kolmo eval` scores them. */
import { withCli } from '../common/command.js';
import { dataset } from '../common/harness.js';
import { checkFloor, markdownTable } from '../common/table.js';

interface Trial {
  readonly set: string;
  readonly options: readonly string[];
  /** The least P@20 of each measure: a number, or another measure's. */
  readonly floors: Record<string, number | string | undefined>;
}

const TRIALS: readonly Trial[] = [
  {
    set: 'corel-1000',
    options: [],
    floors: { lbp: undefined, 'lbp:metric=mp': 'lbp', jpeg: 0.62, gabor: 0.25, irm: 0.25, ufm: 0.25 },
  },
  {
    set: 'vistex-54',
    options: ['--queries', '54'],
    floors: { 'gzip:join=v': undefined, 'gzip:join=h': 'gzip:join=v' },
  },
  {
    set: 'uci-letter/letter-recognition.data',
    options: ['--include-query'],
    floors: { 'vector:metric=euclidean': 0.839 },
  },
];

export async function baselineTable(): Promise<string> {
  const lines: string[][] = [];
  for (const { set, options, floors } of TRIALS) {
    const specs = Object.keys(floors);
    const flags = [...options, ...specs.flatMap((spec) => ['--measure', spec])];
    const report = await withCli((kolmo) =>
      kolmo('eval', dataset(set), '-k', '20', '--exact', '--json', ...flags),
    );
    const { measures } = JSON.parse(report) as { measures: { precision: Record<string, number> }[] };
    const precision = (spec: string): number => measures[specs.indexOf(spec)].precision[20];
    for (const [spec, floor] of Object.entries(floors)) {
      checkFloor(
        `${spec} on ${set}`,
        precision(spec),
        typeof floor === 'string' ? precision(floor) : (floor ?? 0),
      );
      lines.push([set.split('/')[0], `\`${spec}\``, precision(spec).toFixed(3)]);
    }
  }
  return markdownTable(['set', 'measure', 'P@20'], lines);
}
