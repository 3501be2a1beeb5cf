/** Annotations that come as a file per image: Pascal VOC, YOLO and XMP. Several files arrive as a zip archive. */
import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { formatCount, KolmoError } from '@kolmo/core';
import { REGIONS_NOTE, tryParseJson } from './annotation-fields.js';
import { readXmlAnnotation } from './annotation-xml.js';
import { ANNOTATION_NAME, CLASS_LIST_NAME, isHiddenPath } from './bundle.js';
import { readCoco } from './coco.js';
import type { LabelFile, LabelRow } from './label-file.js';
import { decodeText, type TextOptions } from './open-table.js';
import { createTableError } from './table.js';
import { readClassNames, readYoloClasses } from './yolo.js';
import { unzipEntries } from './zip.js';

type Entry = readonly [path: string, bytes: Uint8Array];
type SidecarRow = Omit<LabelRow, 'line'>;

class SidecarReader {
  readonly notes = new Set<string>();

  constructor(
    private readonly entries: readonly Entry[],
    private readonly options: TextOptions,
  ) {}

  /** Parses each entry whose path matches `pattern`. An error names the entry, if there are several. */
  #parseEach<Result>(pattern: RegExp, parse: (text: string, path: string) => Result[]): Result[] {
    return this.entries.flatMap(([path, bytes]) => {
      if (!pattern.test(path)) return [];
      try {
        const declared = /^<\?xml[^>]* encoding=["'](?!utf)([\w-]+)/i.exec(
          String.fromCharCode(...bytes.subarray(0, 100)),
        );
        const { text, notes } = decodeText(bytes, { encoding: this.options.encoding ?? declared?.[1] });
        for (const note of notes) this.notes.add(note);
        return parse(text, path);
      } catch (error) {
        if (!(error instanceof KolmoError) || this.entries.length === 1) throw error;
        throw new KolmoError(error.code, `${path}: ${error.message}`);
      }
    });
  }

  readXml(format: 'voc' | 'xmp', pattern: RegExp): SidecarRow[] {
    return this.#parseEach(pattern, (text, path) => {
      const annotation = readXmlAnnotation(text);
      if (annotation?.format !== format) return [];
      const stem = removeExtension(path);
      return [
        {
          file: annotation.file ?? stem,
          labels: annotation.labels,
          sidecar: { stem, isShared: format === 'xmp' },
        },
      ];
    });
  }

  readYolo(): SidecarRow[] {
    const files = this.#parseEach(/\.txt$/i, (text, path) => {
      const classNumbers = readYoloClasses(text);
      return classNumbers ? [{ path, classNumbers }] : [];
    });
    if (files.every(({ classNumbers }) => classNumbers.length === 0)) return [];
    const lists = this.#parseEach(CLASS_LIST_NAME, (text, path) => {
      const isYaml = /\.ya?ml$/i.test(path);
      const names = readClassNames(text, isYaml);
      return names ? [{ path, names, isYaml }] : [];
    }).sort(
      (a, b) => b.path.split('/').length - a.path.split('/').length || Number(b.isYaml) - Number(a.isYaml),
    );
    if (lists.length === 0)
      this.notes.add('No data.yaml or classes.txt names the YOLO classes, so their numbers are the labels.');
    const listsByDirectory = Map.groupBy(lists, ({ path }) => posix.dirname(path));
    return files.map(({ path, classNumbers }) => {
      // The list in the nearest directory above the file applies.
      let directory = posix.dirname(path);
      while (!listsByDirectory.has(directory) && directory !== posix.dirname(directory))
        directory = posix.dirname(directory);
      const list = (listsByDirectory.get(directory) ?? listsByDirectory.get('.') ?? lists).at(0);
      const labels = classNumbers.map((number) => {
        const name = list ? list.names.get(number) : String(number);
        if (name) return name;
        throw createTableError(
          `${path} has the class number ${number}, which ${list!.path} does not name. Classes are counted from 0.`,
        );
      });
      const stem = removeExtension(path);
      return { file: stem, labels, sidecar: { stem, isShared: false } };
    });
  }

  readCoco(): SidecarRow[] {
    return this.#parseEach(/\.json$/i, (text, path) =>
      (readCoco(tryParseJson(text)) ?? []).map(({ file, labels }) => {
        const stem = posix.join(posix.dirname(path), file.replaceAll('\\', '/'));
        return { file, labels: [...labels], sidecar: { stem, isShared: false } };
      }),
    );
  }

  /** The rows of the first format that has any. With `isSingle`, the entry is XML whatever its name. */
  readLabelFile(isSingle: boolean): LabelFile | undefined {
    const readers: [string, () => SidecarRow[]][] = [
      ['Pascal VOC', () => this.readXml('voc', isSingle ? /^/ : /\.xml$/i)],
      ['YOLO', () => (isSingle ? [] : this.readYolo())],
      ['COCO', () => (isSingle ? [] : this.readCoco())],
      ['XMP keywords', () => this.readXml('xmp', isSingle ? /^/ : /\.xmp$/i)],
    ];
    for (const [format, read] of readers) {
      const rows = read().map((row, index) => ({
        ...row,
        line: index + 1,
        labels: [...new Set(row.labels.map((label) => label.normalize()))],
      }));
      if (rows.length === 0) continue;
      const summary = `Read ${format} for ${formatCount(rows.length, 'image')}.`;
      const notes = [rows[0].sidecar!.isShared ? summary : `${summary} ${REGIONS_NOTE}`, ...this.notes];
      return { rows, judgements: [], notes };
    }
    return undefined;
  }
}

function removeExtension(path: string): string {
  return path.replace(/\.\w+$/, '');
}

export function parseSidecarArchive(bytes: Uint8Array, options: TextOptions, maxBytes: number): LabelFile {
  const isRequested = (name: string): boolean =>
    !isHiddenPath(name) && (ANNOTATION_NAME.test(name) || CLASS_LIST_NAME.test(name));
  const entries = unzipEntries(bytes, isRequested, maxBytes)
    // fflate reads a name without the UTF-8 flag as Latin-1, and macOS and Linux omit that flag.
    .map(([name, content]): Entry => [decodeEntryName(name).replaceAll('\\', '/'), content])
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const labelFile = new SidecarReader(entries, options).readLabelFile(false);
  if (labelFile) return labelFile;
  throw createTableError(
    'It holds no Pascal VOC, YOLO or COCO annotations and no XMP keywords. Give a table of labels as a file of its own.',
  );
}

function decodeEntryName(name: string): string {
  const bytes = Buffer.from(name, 'latin1');
  return bytes.toString('latin1') === name && isUtf8(bytes) ? bytes.toString() : name;
}

/** `name` is the name of the XML file, which an XMP sidecar shares with its image. */
export function parseSidecar(bytes: Uint8Array, name: string, options: TextOptions): LabelFile {
  const labelFile = new SidecarReader([[name, bytes]], options).readLabelFile(true);
  if (labelFile) return labelFile;
  throw createTableError('This XML is neither a Pascal VOC annotation nor XMP. Save a table as XLSX or CSV.');
}
