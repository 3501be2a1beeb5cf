import { Ellipsis, Eye, EyeOff, Folder, FolderInput, FolderX, RefreshCw } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { Button, IconButton } from '@/components/button';
import { Card } from '@/components/card';
import { Checkbox } from '@/components/field';
import { Menu, MenuItem } from '@/components/menu';
import { RelocateSourceDialog, RemoveSourceDialog } from '@/features/settings/source-dialogs';
import { formatCount, formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { showDone } from '@/lib/toast';
import { ImportFolderMutation } from '@/shared/imports/directory-dialog';

const SourcesQuery = graphql(`
  query Sources($collection: String!) {
    collection(name: $collection) {
      sources {
        path
        keyPrefix
        labelsFromFolders
        imageCount
        missingCount
        online
        watched
      }
    }
  }
`);

const WatchSource = graphql(`
  mutation WatchSource($collection: String!, $path: String!, $watched: Boolean!) {
    watchSource(collection: $collection, path: $path, watched: $watched) {
      watched
    }
  }
`);

type Source = NonNullable<ResultOf<typeof SourcesQuery>['collection']>['sources'][number];

const DIALOGS = { relocate: RelocateSourceDialog, remove: RemoveSourceDialog };

export function SourcesCard(): ReactNode {
  const { name: collection } = useCollection();
  const sources = useApi(SourcesQuery, { collection }).data?.collection?.sources ?? [];
  const [removeMissing, setRemoveMissing] = useState(false);
  if (sources.length === 0) return null;
  return (
    <Card
      title="Imported folders"
      description="Importing a folder again reads only its new and changed files."
    >
      <ul className="divide-y rounded-lg border">
        {sources.map((source) => (
          <SourceRow key={source.path} source={source} removeMissing={removeMissing} />
        ))}
      </ul>
      <Checkbox
        label="Move the images whose files are gone to the trash"
        hint="They can be restored for 7 days, and return by themselves if their files do."
        checked={removeMissing}
        onChange={({ target }) => setRemoveMissing(target.checked)}
      />
    </Card>
  );
}

function SourceRow({ source, removeMissing }: { source: Source; removeMissing: boolean }): ReactNode {
  const { name: collection } = useCollection();
  const { path, keyPrefix, labelsFromFolders, imageCount, missingCount, online, watched } = source;
  const rescan = useAction(ImportFolderMutation, {
    onDone: () => showDone('Looking for new and changed files'),
  });
  const watch = useAction(WatchSource);
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const Dialog = dialog && DIALOGS[dialog];
  return (
    <li className="flex items-center gap-2.5 py-2 pr-2 pl-3">
      <Folder className="text-muted" />
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p>
          {path}
          {keyPrefix && <span className="text-muted"> as {keyPrefix}</span>}
        </p>
        <p className="text-xs text-muted">
          {formatPlural(imageCount, 'image')}
          {missingCount > 0 && (
            <>
              {' · '}
              <Link className="underline" href={getCollectionHref(collection, '', { missing: '1' })}>
                {formatCount(missingCount)} missing
              </Link>
            </>
          )}
          {watched && ' · watched'}
          {!online && <span className="text-warning"> · offline or empty</span>}
        </p>
      </div>
      <Button
        icon={RefreshCw}
        needs="admin"
        disabled={rescan.isPending}
        onClick={() => rescan.mutate({ collection, path, labelsFromFolders, removeMissing })}
      >
        <span className="max-sm:sr-only">Import again</span>
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label={`More for ${path}`} />}>
        <MenuItem
          icon={watched ? EyeOff : Eye}
          needs="admin"
          onSelect={() => watch.mutate({ collection, path, watched: !watched })}
        >
          {watched ? 'Stop watching' : 'Watch for changes'}
        </MenuItem>
        <MenuItem icon={FolderInput} needs="admin" onSelect={() => setDialog('relocate')}>
          Relocate…
        </MenuItem>
        <MenuItem icon={FolderX} needs="admin" danger onSelect={() => setDialog('remove')}>
          Remove…
        </MenuItem>
      </Menu>
      {Dialog && <Dialog source={source} onClose={() => setDialog(undefined)} />}
    </li>
  );
}
