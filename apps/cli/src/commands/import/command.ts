import { KolmoError } from '@kolmo/core';
import { type Command, Option } from 'commander';
import { addClientOptions, Client, type ClientOptions } from '../../server/client.js';
import { listDirectory } from '../../local/directory.js';
import { count, print, printJson, printSkipped } from '../../terminal/output.js';
import { isBucketUrl } from '../../terminal/user-path.js';
import { checkArchive, uploadArchive } from './archive.js';
import { formatCounts } from './counts.js';
import { importInPlace } from './in-place.js';
import { prepareLabels } from './labels.js';
import { upload } from './upload.js';

export interface ImportOptions extends ClientOptions {
  collection: string;
  labels?: string;
  folderLabels: boolean;
  separator?: string;
  encoding?: string;
  zipEncoding?: string;
  keepCase?: boolean;
  upload?: boolean;
  inPlace?: boolean;
  replace?: boolean;
  keyPrefix?: string;
  json?: boolean;
}

export function registerImport(program: Command): void {
  const command = program
    .command('import')
    .description(
      'add a folder to a collection of a running server: in place if it may read it, or else by upload',
    )
    .argument(
      '<dir>',
      'the folder, an s3:// prefix, or a zip archive to upload; by default its sub-folders become labels',
    )
    .requiredOption('--collection <name>', 'the collection, which is created if need be')
    .addOption(
      new Option(
        '--labels <file>',
        'labels, query groups or judgements to import after the images: a file, or a directory of VOC, YOLO or XMP files',
      ).implies({ folderLabels: false }),
    )
    .option('--no-folder-labels', 'take no labels from the names of sub-folders')
    .option('--separator <text>', 'what parts several labels in one cell (default: ; or |)')
    .option('--encoding <name>', 'the encoding of a label file that is not UTF-8 or UTF-16')
    .option(
      '--zip-encoding <name>',
      'the code page of the names in a zip archive, such as cp850, cp866 or cp932',
    )
    .option('--keep-case', 'keep labels apart that differ only in letter case')
    .addOption(
      new Option('--in-place', 'a server on another machine has this folder at the same path').conflicts(
        'upload',
      ),
    )
    .option('--upload', 'upload the files even if the server may read the folder')
    .option('--key-prefix <text>', 'what goes before the path of each new file to make its key')
    .option('--replace', 'let an upload replace a different image that has its key (default: keep both)')
    .option('--json', 'print JSON');
  addClientOptions(command).action(importFolder);
}

async function importFolder(dir: string, options: ImportOptions): Promise<void> {
  const { collection } = options;
  const client = await Client.connect(options);
  // Before the collection is made, so that a mistyped folder or file leaves nothing behind.
  const isBucket = isBucketUrl(dir);
  if (isBucket && options.upload)
    throw new KolmoError(
      'INVALID_OPTION',
      '--upload needs a directory. The server reads an s3:// prefix in place.',
    );
  const listing =
    (await checkArchive(dir, options)) || isBucket ? undefined : await listDirectory(dir, [options.dataDir]);
  const sendLabels = options.labels === undefined ? undefined : await prepareLabels(options.labels, options);
  if ((await imageCount(client, collection)) === undefined) await createCollection(client, collection);
  // Another machine may have other files at this path.
  const requiresInPlace = isBucket || options.inPlace;
  const canImportInPlace = requiresInPlace || (listing && client.local && !options.upload);
  const inPlace = canImportInPlace
    ? await importInPlace(client, dir, { ...options, inPlace: requiresInPlace })
    : undefined;
  const { counts, skipped, notes } =
    inPlace ?? (await (listing ? upload(client, listing, options) : uploadArchive(client, dir, options)));
  const images = (await imageCount(client, collection)) ?? 0;
  const labels = await sendLabels?.(client);
  if (options.json)
    return printJson({ collection, images, uploaded: !inPlace, counts, skipped, notes, labels });
  printSkipped(skipped);
  printSkipped(notes, 'Notes on');
  print(
    `${inPlace ? 'Indexed in place' : 'Uploaded'}: ${formatCounts(counts)}. "${collection}" now holds ${count(images, 'image')}.`,
  );
  if (labels) print(`${labels.summary}.`);
}

async function imageCount(client: Client, name: string): Promise<number | undefined> {
  const { collection } = await client.request<{ collection: { imageCount: number } | null }>(
    'query ($name: String!) { collection(name: $name) { imageCount } }',
    { name },
  );
  return collection?.imageCount;
}

async function createCollection(client: Client, name: string): Promise<void> {
  try {
    await client.request('mutation ($name: String!) { createCollection(name: $name) { name } }', { name });
  } catch (error) {
    // Another import has just made it.
    if (!(error instanceof KolmoError && error.code === 'NAME_TAKEN')) throw error;
  }
}
