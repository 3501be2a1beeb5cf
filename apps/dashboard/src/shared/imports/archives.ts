import { refresh } from '@/api/cache';
import { getFileUrl, uploadFile } from '@/api/files';
import { createStore } from '@/lib/store';
import { getKeyParameters, type UploadOptions } from '@/shared/imports/upload-options';

export interface ArchiveUpload {
  id: number;
  collection: string;
  file: File;
  options: UploadOptions;
  /** The server's error. */
  error?: Error;
  /** Stops sending it, and takes it off the list. */
  dismiss: () => void;
}

/** The zip archives that this tab is sending. Once the server has one, its job shows the progress. */
export const archiveUploads = createStore<readonly ArchiveUpload[]>([]);

/** The archives that this tab has sent, by job id, so that one can be sent again with another encoding. */
export const sentArchives = new Map<string, Pick<ArchiveUpload, 'file' | 'options'>>();

let lastId = 0;

export async function uploadArchive(collection: string, file: File, options: UploadOptions): Promise<void> {
  const id = ++lastId;
  const sending = new AbortController();
  const dismiss = (): void => {
    sending.abort();
    archiveUploads.set(archiveUploads.get().filter((upload) => upload.id !== id));
  };
  archiveUploads.set([...archiveUploads.get(), { id, collection, file, options, dismiss }]);
  addEventListener('beforeunload', (event) => event.preventDefault(), { signal: sending.signal });
  const name = file.name.slice(0, 200);
  const url = getFileUrl('archive', {
    collection,
    name,
    encoding: options.encoding,
    ...getKeyParameters(options),
  });
  try {
    const { job } = await uploadFile<{ job: string }>(url, file, sending.signal);
    sentArchives.set(job, { file, options });
    await refresh();
    dismiss();
  } catch (error) {
    sending.abort();
    archiveUploads.set(
      archiveUploads
        .get()
        .map((upload) => (upload.id === id ? { ...upload, error: error as Error } : upload)),
    );
  }
}
