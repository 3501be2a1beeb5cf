/** Turns the command's files and flags into ground truth and a protocol. */
import { KolmoError } from '@kolmo/core';
import type { EvaluationImage, GroundTruth, Protocol, Setup } from '@kolmo/evaluation';
import { type LabelFile, type LabelPreview, matchLabels, matchNames, readList } from '@kolmo/tables';
import { warn } from '../../terminal/output.js';
import type { EvalOptions } from './command.js';
import { readInput, type UnusedRow, unusedRows } from '../../local/files.js';
import { readLabelInput } from '../../local/label-input.js';
import type { Subject } from './subject.js';

export class TruthReader {
  readonly unused: UnusedRow[] = [];
  /** The images that each name stands for. An image's name stands for all of its tiles. */
  private readonly ids = new Map<string, number[]>();

  constructor(
    private readonly subject: Subject,
    private readonly options: EvalOptions,
  ) {
    for (const { id, name, group } of subject.images) {
      this.ids.set(name, [id]);
      if (options.tiles) this.ids.set(group!, [...(this.ids.get(group!) ?? []), id]);
    }
  }

  async read(): Promise<Pick<Setup, 'images' | 'truth' | 'protocol'>> {
    const { labels, groups, qrels, sameLabels, excludeGroup, minGrade } = this.options;
    if (minGrade !== undefined && !qrels)
      throw new KolmoError(
        'INVALID_OPTION',
        '--min-grade applies to judgements. Give them with --qrels FILE.',
      );
    const fromFile = labels !== undefined && !this.subject.labelled;
    const images = fromFile ? await this.labelled(labels) : this.subject.images;
    const origins = {
      [fromFile ? 'imported' : this.subject.origin]: images.reduce(
        (sum, image) => sum + image.labels.length,
        0,
      ),
    };
    if (excludeGroup && !images.some(({ group }) => group)) {
      throw new KolmoError(
        'INVALID_OPTION',
        '--exclude-group needs groups. Add a column "group" to the label file, or use --tiles.',
      );
    }
    let truth: GroundTruth = { relevance: sameLabels ? 'class' : 'label', origins };
    if (groups) truth = await this.groups(groups);
    else if (qrels) truth = await this.judgements(qrels);
    else if (images.length > 0 && !images.some((image) => image.labels.length > 0)) {
      throw new KolmoError(
        'NO_QUERIES',
        'No image has a label. Sort the images into a sub-folder for each class, or give --labels FILE or --tiles 4x4.',
      );
    }
    return { images, truth, protocol: await this.protocol() };
  }

  private async protocol(): Promise<Protocol> {
    const { includeQuery, excludeGroup, excludeCopies, distractors, half, queries, queryList, split } =
      this.options;
    return {
      ...{ includeQuery, excludeGroup, excludeCopies, distractors, half },
      sample: queries,
      queries: queryList === undefined ? undefined : await this.list(queryList),
      split: typeof split === 'string' ? await this.list(split) : split,
    };
  }

  private async labelled(path: string): Promise<EvaluationImage[]> {
    const preview = await this.preview(path, 'labels');
    const given = new Map<number, LabelPreview['images'][number]>();
    for (const row of preview.images) for (const id of this.ids.get(row.key)!) given.set(id, row);
    // A file with groups alone adds them to the folders' classes.
    const hasLabels = preview.images.some(({ labels }) => labels.length > 0);
    return this.subject.images.map((image) => ({
      ...image,
      labels: hasLabels ? (given.get(image.id)?.labels ?? []) : image.labels,
      group: given.get(image.id)?.group ?? image.group,
    }));
  }

  private async groups(path: string): Promise<GroundTruth> {
    const groups = (await this.preview(path, 'groups')).groups.map(({ name, members, queries }) => ({
      name,
      members: this.idsOf(members),
      queries: queries && this.idsOf(queries),
    }));
    return {
      relevance: 'groups',
      groups,
      origins: { imported: groups.reduce((sum, { members }) => sum + members.length, 0) },
    };
  }

  private async judgements(path: string): Promise<GroundTruth> {
    const judgements = (await this.preview(path, 'judgements')).judgements.flatMap(
      ({ query: name, file, grade }) =>
        this.idsOf([name]).flatMap((query) => this.idsOf([file]).map((image) => ({ query, image, grade }))),
    );
    return {
      relevance: 'judgements',
      judgements,
      minGrade: this.options.minGrade,
      origins: { imported: judgements.length },
    };
  }

  private async preview(path: string, kind: 'labels' | 'groups' | 'judgements'): Promise<LabelPreview> {
    const { encoding, separator } = this.options;
    const file = await readLabelInput(path, { encoding, separator });
    if (kind === 'judgements' ? file.rows.length > 0 : file.judgements.length > 0) {
      const advice =
        kind === 'judgements'
          ? 'labels. Give it with --labels, or name its columns query, file and grade'
          : 'judgements. Give it with --qrels';
      throw new KolmoError('INVALID_TABLE', `${path} holds ${advice}.`);
    }
    const preview = await matchLabels(kind === 'groups' ? labelsAsGroups(file) : file, this.ids.keys(), {
      keepCase: this.options.keepCase,
    });
    for (const note of preview.notes.slice(file.notes.length)) warn(`${path}: ${note}`);
    this.unused.push(...unusedRows(path, preview, preview.images.length + preview.judgements.length));
    const conflict = preview.conflicts.at(0);
    // An image may stand in several query groups, and its group matters otherwise only where that is excluded.
    if (conflict && (kind === 'judgements' || (kind === 'labels' && this.options.excludeGroup))) {
      throw new KolmoError(
        'INVALID_TABLE',
        `${path}: line ${conflict.line} names "${conflict.file}" again. ${conflict.reason} Keep one of the two rows.`,
      );
    }
    return preview;
  }

  private async list(path: string): Promise<number[]> {
    const names = await readInput(path, (bytes) => readList(bytes, { encoding: this.options.encoding }));
    const match = await matchNames(
      names.map((file, index) => ({ line: index + 1, file })),
      this.ids.keys(),
    );
    const keys = match.keys.filter((key) => key !== undefined);
    this.unused.push(...unusedRows(path, match, keys.length));
    return this.idsOf(keys);
  }

  private idsOf(keys: readonly string[]): number[] {
    return keys.flatMap((key) => this.ids.get(key)!);
  }
}

/** A file of query groups may call its second column anything that a label file does. */
function labelsAsGroups(file: LabelFile): LabelFile {
  if (file.rows.some(({ group }) => group)) return file;
  return { ...file, rows: file.rows.flatMap((row) => row.labels.map((group) => ({ ...row, group }))) };
}
