import { basename } from 'node:path';
import type { Client } from '../../server/client.js';
import { count, warn } from '../../terminal/output.js';
import { readLabelInput } from '../../local/label-input.js';
import type { ImportOptions } from './command.js';

const IMPORT = `mutation ($collection: String!, $file: LabelFile!) {
  importLabels(collection: $collection, file: $file) {
    edit { summary }
    preview { imageCount addedCount groupCount judgementCount notes problemCount problems(first: 1000) { line file reason } }
  }
}`;

const MAX_SHOWN = 20;

interface Preview {
  notes: string[];
  problemCount: number;
  problems: { line: number; file: string; reason: string }[];
}

/** Reads a label file at once, so that a faulty one stops an import before it starts. Gives what sends it. */
export async function prepareLabels(
  path: string,
  { collection, separator, encoding, keepCase }: ImportOptions,
): Promise<(client: Client) => Promise<Preview & { summary: string }>> {
  const { notes, bytes } = await readLabelInput(path, { separator, encoding });
  const file = {
    name: basename(path),
    base64: Buffer.from(bytes).toString('base64'),
    separator,
    encoding,
    keepCase,
  };
  return async (client) => {
    const { importLabels } = await client.request<{
      importLabels: { edit: { summary: string }; preview: Preview };
    }>(IMPORT, { collection, file });
    const { problems, problemCount } = importLabels.preview;
    for (const note of importLabels.preview.notes) if (!notes.includes(note)) warn(`${path}: ${note}`);
    if (problemCount > 0) warn(`${path}: left out ${count(problemCount, 'row')}:`);
    for (const { line, file, reason } of problems.slice(0, MAX_SHOWN))
      warn(`  line ${line}, "${file}": ${reason}`);
    if (problemCount > MAX_SHOWN) warn(`  and ${problemCount - MAX_SHOWN} more: --json lists up to 1,000.`);
    return { ...importLabels.edit, ...importLabels.preview };
  };
}
