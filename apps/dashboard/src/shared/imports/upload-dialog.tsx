import { FolderUp, ImageUp } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { Button } from '@/components/button';
import { Dialog } from '@/components/dialog';
import { SelectField, TextField } from '@/components/field';
import { DEFAULT_UPLOAD_OPTIONS, type UploadOptions } from '@/shared/imports/upload-options';
import { chooseAndUpload, startUpload } from '@/shared/imports/uploads';

const CONFLICT_LABELS: Record<UploadOptions['onConflict'], string> = {
  keepBoth: 'Keep both, and number the new one',
  replace: 'Replace it, and keep its labels',
  skip: 'Skip the new file',
};

/** The OEM code pages of Windows, in which it writes zip names. */
const CODE_PAGES = {
  cp437: 'English (United States)',
  cp850: 'Western European',
  cp852: 'Central European',
  cp866: 'Cyrillic',
  cp737: 'Greek',
  cp857: 'Turkish',
  cp775: 'Baltic',
  cp862: 'Hebrew',
  cp720: 'Arabic',
  cp874: 'Thai',
  cp1258: 'Vietnamese',
  cp932: 'Japanese',
  cp936: 'Simplified Chinese',
  cp950: 'Traditional Chinese',
  cp949: 'Korean',
};

interface UploadDialogProps {
  /** An archive to send again. Without it, the user chooses files. */
  archive?: { file: File; options: UploadOptions };
  onStarted?: () => void;
  onClose: () => void;
}

export function UploadDialog({ archive, onStarted, onClose }: UploadDialogProps): ReactNode {
  const collection = useCollection().name;
  const [options, setOptions] = useState(archive?.options ?? DEFAULT_UPLOAD_OPTIONS);
  const update = (change: Partial<UploadOptions>): void => setOptions({ ...options, ...change });
  const finish = (): void => {
    onClose();
    onStarted?.();
  };
  const choose = (chooser: Parameters<typeof chooseAndUpload>[1]): void =>
    void chooseAndUpload(collection, chooser, options).then((hasStarted) => hasStarted && finish());
  const resend = (file: File): void => {
    startUpload(collection, [{ key: file.name, file }], options);
    finish();
  };
  return (
    <Dialog title={archive ? `Upload “${archive.file.name}” again` : 'Upload with options'} onClose={onClose}>
      <div className="space-y-4 overflow-y-auto px-4 pt-0.5 pb-4">
        <TextField
          label="Key prefix (optional)"
          hint="Goes before each file’s name, and keeps it apart from images of the same name."
          placeholder="batch-2/"
          value={options.keyPrefix}
          onChange={({ target }) => update({ keyPrefix: target.value })}
        />
        <SelectField
          label="If a different image has the name"
          value={options.onConflict}
          onChange={({ target }) => update({ onConflict: target.value as UploadOptions['onConflict'] })}
        >
          {Object.entries(CONFLICT_LABELS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectField>
        <SelectField
          label="Encoding of the names in a zip"
          hint="If a report asks for it, choose the language of the Windows that made the archive."
          value={options.encoding}
          onChange={({ target }) => update({ encoding: target.value })}
        >
          <option value="">Unicode</option>
          {Object.entries(CODE_PAGES).map(([value, language]) => (
            <option key={value} value={value}>{`${language} · ${value}`}</option>
          ))}
        </SelectField>
      </div>
      <div className="flex flex-wrap justify-end gap-2 border-t px-4 py-3">
        {archive ? (
          <Button variant="primary" onClick={() => resend(archive.file)}>
            Upload again
          </Button>
        ) : (
          <>
            <Button icon={FolderUp} onClick={() => choose({ webkitdirectory: true })}>
              Choose a folder
            </Button>
            <Button variant="primary" icon={ImageUp} onClick={() => choose({ multiple: true })}>
              Choose images or a zip
            </Button>
          </>
        )}
      </div>
    </Dialog>
  );
}
