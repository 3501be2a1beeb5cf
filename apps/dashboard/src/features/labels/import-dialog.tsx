import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { FolderUp, Upload } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { toBase64 } from '@/api/base64';
import { STEADY } from '@/api/cache';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { Button, IconButton } from '@/components/button';
import { FormDialog } from '@/components/dialog';
import { Checkbox, FormError, SelectField } from '@/components/field';
import { Loading } from '@/components/states';
import { chooseFiles } from '@/lib/choose-files';
import { formatCount, formatPlural } from '@/lib/format';
import { showError } from '@/lib/toast';
import { useEdit } from '@/shared/history/edits';

const PreviewQuery = graphql(`
  query PreviewLabels($collection: String!, $file: LabelFile!) {
    previewLabels(collection: $collection, file: $file) {
      imageCount
      addedCount
      removedCount
      groupCount
      judgementCount
      labelCount
      problemCount
      notes
      labels(first: 40) {
        name
        imageCount
        isNew
      }
      problems(first: 200) {
        line
        file
        reason
      }
    }
  }
`);

const Import = graphql(`
  mutation ImportLabels($collection: String!, $file: LabelFile!) {
    step: importLabels(collection: $collection, file: $file) {
      edit {
        id
        summary
      }
    }
  }
`);

const ENCODINGS = {
  '': 'Unicode or Western',
  'windows-1250': 'Central European',
  'windows-1251': 'Cyrillic',
  'windows-1254': 'Turkish',
  shift_jis: 'Japanese',
  gb18030: 'Simplified Chinese',
  big5: 'Traditional Chinese',
  'euc-kr': 'Korean',
};

interface ChosenFile {
  name: string;
  base64: string;
}

/** Several files, and the keywords that an image embeds, are sent as one archive of annotations. */
async function readChosenFiles(files: readonly File[]): Promise<ChosenFile> {
  const [first] = files;
  const directory = first.webkitRelativePath.split('/')[0];
  if (files.length === 1 && !directory && !first.type.startsWith('image/'))
    return { name: first.name, base64: await toBase64(first) };
  const { bundleAnnotations } = await import('@kolmo/tables/bundle');
  const archive = await bundleAnnotations(
    files.map((file) => ({
      path: file.webkitRelativePath.slice(directory.length + 1) || file.name,
      read: async () => new Uint8Array(await file.arrayBuffer()),
    })),
  );
  return {
    name: directory || formatPlural(files.length, 'file'),
    base64: await toBase64(new Blob([archive])),
  };
}

export function ImportButton(): ReactNode {
  const [file, setFile] = useState<ChosenFile>();
  const [isReading, setIsReading] = useState(false);
  const choose = async (options: Parameters<typeof chooseFiles>[0]): Promise<void> => {
    const files = await chooseFiles(options);
    if (files.length === 0) return;
    setIsReading(true);
    setFile(await readChosenFiles(files).finally(() => setIsReading(false)));
  };
  return (
    <>
      <Button
        icon={Upload}
        needs="curator"
        busy={isReading}
        onClick={() => void choose({ multiple: true }).catch(showError)}
      >
        <span className="max-sm:sr-only">Import</span>
      </Button>
      <IconButton
        icon={FolderUp}
        label="Read a directory of VOC, YOLO or XMP files"
        needs="curator"
        onClick={() => void choose({ webkitdirectory: true }).catch(showError)}
      />
      {file && <ImportDialog chosen={file} onClose={() => setFile(undefined)} />}
    </>
  );
}

function ImportDialog({ chosen, onClose }: { chosen: ChosenFile; onClose: () => void }): ReactNode {
  const collection = useCollection().name;
  const [options, setOptions] = useState({ replace: false, keepCase: false, separator: '', encoding: '' });
  const change = (changes: Partial<typeof options>): void => setOptions({ ...options, ...changes });
  const file = { ...chosen, ...options, encoding: options.encoding || null };
  const { data, error, isFetching } = useQuery({
    // The file itself would make a key of megabytes.
    queryKey: ['PreviewLabels', useId(), options],
    queryFn: async ({ signal }) => (await request(PreviewQuery, { collection, file }, signal)).previewLabels,
    placeholderData: keepPreviousData,
    meta: STEADY,
    gcTime: 0,
  });
  const action = useEdit(Import, { onDone: onClose, inlineError: true });
  return (
    <FormDialog
      title={`Import ${chosen.name}`}
      description="Nothing has been written yet. The import is one step, which you can undo."
      className="max-w-xl"
      submitLabel="Import"
      action={action}
      disabled={isFetching || !data || data.imageCount + data.groupCount + data.judgementCount === 0}
      onSubmit={() => action.mutate({ collection, file })}
      onClose={onClose}
    >
      {data ? <Preview preview={data} /> : error ? <FormError error={error} /> : <Loading />}
      <div className="space-y-2 border-t pt-4">
        <Checkbox
          label="Replace the labels of these images"
          checked={options.replace}
          onChange={(event) => change({ replace: event.target.checked })}
        />
        <Checkbox
          label="Keep labels apart that differ only in letter case"
          checked={options.keepCase}
          onChange={(event) => change({ keepCase: event.target.checked })}
        />
      </div>
      <div className="grid grid-cols-2 gap-3">
        <SelectField
          label="Between labels"
          value={options.separator}
          onChange={(event) => change({ separator: event.target.value })}
        >
          <option value="">Semicolon or bar</option>
          <option value=",">Comma</option>
          <option value=" ">Space</option>
        </SelectField>
        <SelectField
          label="Encoding"
          value={options.encoding}
          onChange={(event) => change({ encoding: event.target.value })}
        >
          {Object.entries(ENCODINGS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </SelectField>
      </div>
    </FormDialog>
  );
}

function Preview({ preview }: { preview: ResultOf<typeof PreviewQuery>['previewLabels'] }): ReactNode {
  const {
    imageCount,
    addedCount,
    removedCount,
    groupCount,
    judgementCount,
    labels,
    labelCount,
    problems,
    problemCount,
  } = preview;
  const effects = [
    imageCount > 0 &&
      `Matches ${formatPlural(imageCount, 'image')}, and adds ${formatPlural(addedCount, 'label')}.`,
    removedCount > 0 && `Removes ${formatPlural(removedCount, 'label')}.`,
    groupCount > 0 && `Holds ${formatPlural(groupCount, 'query group')}.`,
    judgementCount > 0 && `Holds ${formatPlural(judgementCount, 'judgement')}.`,
  ].filter(Boolean);
  return (
    <>
      <p role="status" className="font-medium">
        {effects.join(' ') || 'No row matches an image of this collection.'}
      </p>
      {labels.length > 0 && (
        <ul aria-label="Labels in the file" className="flex flex-wrap gap-1.5 text-xs">
          {labels.map(({ name, imageCount, isNew }) => (
            <li key={name} className="max-w-full truncate rounded-full border border-edge px-2 leading-5">
              {name}{' '}
              <span className="text-muted">
                {formatCount(imageCount)}
                {isNew && ' · new'}
              </span>
            </li>
          ))}
          {labelCount > labels.length && (
            <li className="leading-5 text-muted">and {formatCount(labelCount - labels.length)} more</li>
          )}
        </ul>
      )}
      {preview.notes.map((note) => (
        <p key={note} className="wrap-anywhere text-muted">
          {note}
        </p>
      ))}
      {problemCount > 0 && (
        <div className="space-y-1.5">
          <p className="font-medium text-warning">
            {formatPlural(problemCount, 'row')} will be left out
            {problemCount > problems.length && `. These are the first ${problems.length}`}:
          </p>
          <ul
            aria-label="Rows that are left out"
            tabIndex={0}
            className="max-h-40 divide-y overflow-y-auto rounded-md border text-xs"
          >
            {problems.map(({ line, file, reason }, index) => (
              <li key={index} className="px-2.5 py-1.5 wrap-anywhere">
                <span className="text-muted">Line {line}:</span> {file}{' '}
                <span className="text-muted">{reason}</span>
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}
