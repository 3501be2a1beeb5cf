import { fromEvent } from 'file-selector';
import { ImagePlus, ScanSearch, type LucideIcon } from 'lucide-react';
import { usePathname, useRouter } from 'next/navigation';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { useCollectionName } from '@/api/collection';
import { useCollections } from '@/api/collection-list';
import { formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { useShortcuts } from '@/lib/shortcuts';
import { showError } from '@/lib/toast';
import { CreateDialog } from '@/shared/collections/name-dialogs';
import { chooseExample, useSearchByFile } from '@/shared/examples/navigation';
import { isArchive, assignKeys } from '@/shared/imports/files';
import { startUpload } from '@/shared/imports/uploads';
import { CollectionChooser } from '@/shell/collection-chooser';
import { useFileDrag } from '@/shell/drag';

/**
 * Takes files that are dropped or pasted anywhere. One image is searched for, unless it lands on the "add"
 * zone; several, a directory or an archive are added to the current collection or to a new one.
 */
export function DropTarget(): ReactNode {
  const router = useRouter();
  const pathname = usePathname();
  const name = useCollectionName();
  const collections = useCollections().data?.collections ?? [];
  const current = collections.find((collection) => collection.name === name);
  const searchable = (current ? [current] : collections).filter(({ imageCount }) => imageCount > 0);
  const searchByFile = useSearchByFile();
  const [example, setExample] = useState<File>();
  const [pendingUpload, setPendingUpload] = useState<ReturnType<typeof assignKeys>>();

  const add = (files: File[]): void => {
    if (!current) return setPendingUpload(assignKeys(files));
    startUpload(current.name, assignKeys(files).files);
    if (pathname !== '/collection/') router.push(getCollectionHref(current.name));
  };
  const search = (file: File): void =>
    searchable.length === 1 ? searchByFile(searchable[0].name, file) : setExample(file);
  const handleFiles = (files: File[], toAdd: boolean): void => {
    const single = files.length === 1 && !isArchive(files[0]) && assignKeys(files).directory === undefined;
    if (single && !toAdd && searchable.length > 0) search(files[0]);
    else add(files);
  };

  const dragged = useFileDrag((event) => {
    const toAdd = event.target instanceof Element && event.target.closest('[data-zone=add]') !== null;
    fromEvent(event).then((files) => handleFiles(files as File[], toAdd), showError);
  });

  const onPaste = useEffectEvent((event: ClipboardEvent) => {
    const files = [...(event.clipboardData?.files ?? [])];
    // Office programs put an image of copied text beside the text.
    const typing =
      (event.target as Element).closest?.('input, textarea') && event.clipboardData?.getData('text');
    if (files.length === 0 || typing) return;
    event.preventDefault();
    handleFiles(files, false);
  });
  useEffect(() => {
    const listener = (event: ClipboardEvent): void => onPaste(event);
    document.addEventListener('paste', listener);
    return () => document.removeEventListener('paste', listener);
  }, []);

  useShortcuts('Anywhere', [
    {
      keys: '/',
      label: 'Search by an image file',
      run: () => chooseExample(search),
      enabled: searchable.length > 0,
    },
    { keys: 'mod+v', label: 'Search by a copied image' },
  ]);

  return (
    <>
      {dragged && (
        <div className="pointer-events-auto fixed inset-0 z-60 flex animate-appear flex-col gap-3 bg-canvas/85 p-4 backdrop-blur-sm sm:p-8">
          {dragged === 'one' && searchable.length > 0 && (
            <Zone id="search" icon={ScanSearch} title="Drop to find similar images">
              The image is not added to any collection.
            </Zone>
          )}
          <Zone
            id="add"
            icon={ImagePlus}
            title={current ? `Drop to add to “${current.name}”` : 'Drop to start a new collection'}
          >
            Images, whole folders or zip archives. Sub-folders become labels.
          </Zone>
        </div>
      )}
      {example && (
        <CollectionChooser
          collections={searchable}
          onChoose={(chosen) => searchByFile(chosen, example)}
          onClose={() => setExample(undefined)}
        />
      )}
      {pendingUpload && (
        <CreateDialog
          initial={
            pendingUpload.directory ??
            pendingUpload.files.find(({ file }) => isArchive(file))?.key.slice(0, -'.zip'.length)
          }
          description={`${formatPlural(pendingUpload.files.length, 'file')} will be uploaded to it.`}
          onCreated={(created) => startUpload(created, pendingUpload.files)}
          onClose={() => setPendingUpload(undefined)}
        />
      )}
    </>
  );
}

interface ZoneProps {
  id: 'search' | 'add';
  icon: LucideIcon;
  title: string;
  children: string;
}

function Zone({ id, icon: Icon, title, children }: ZoneProps): ReactNode {
  const [isHovered, setHovered] = useState(false);
  return (
    <div
      data-zone={id}
      onDragEnter={() => setHovered(true)}
      onDragLeave={() => setHovered(false)}
      className={`flex flex-col items-center justify-center rounded-2xl border-2 border-dashed p-4 text-center transition-colors *:pointer-events-none ${id === 'search' ? 'flex-3' : 'flex-1'} ${isHovered ? 'border-accent bg-accent/10' : 'border-edge'}`}
    >
      <Icon className="mb-3 size-8 text-accent-ink" />
      <p className="text-lg font-semibold">{title}</p>
      <p className="text-muted">{children}</p>
    </div>
  );
}
