import { ChevronRight, CornerLeftUp, Folder } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { IconButton } from '@/components/button';
import { Field, FormError, Input } from '@/components/field';
import { Loading } from '@/components/states';

const DirectoriesQuery = graphql(`
  query Folders($path: String) {
    folders(path: $path) {
      path
      parent
      folders {
        name
        path
      }
    }
  }
`);

/** Browses the directories that the server may read. The open directory, or a typed path, is the `value`. */
export function DirectoryPicker({
  value,
  onChange,
}: {
  value: string;
  onChange: (path: string) => void;
}): ReactNode {
  const [opened, setOpened] = useState<string | null>(null);
  const { data, error } = useApi(DirectoriesQuery, { path: opened }, { staleTime: 0 });
  const listing = data?.folders;
  const open = (path: string | null): void => {
    setOpened(path);
    onChange(path ?? '');
  };
  return (
    <Field label="Folder">
      {(control) => (
        <>
          <div className="flex gap-1.5">
            <IconButton
              variant="secondary"
              icon={CornerLeftUp}
              label="Up one folder"
              disabled={opened === null}
              onClick={() => open(listing?.parent ?? null)}
            />
            <Input
              {...control}
              required
              placeholder="Choose below, or type a path"
              value={value}
              onChange={(event) => onChange(event.target.value)}
            />
          </div>
          <div className="flex h-56 flex-col overflow-y-auto rounded-lg border p-1">
            {listing?.folders.map(({ name, path }) => (
              <button
                key={path}
                type="button"
                onClick={() => open(path)}
                className="flex h-8 shrink-0 items-center gap-2 rounded-md px-2 text-left -outline-offset-2 hover:bg-wash"
              >
                <Folder className="text-muted" />
                <span className="flex-1 truncate">{opened === null ? path : name}</span>
                <ChevronRight className="text-muted" />
              </button>
            ))}
            {!listing &&
              (error ? (
                <div className="m-auto p-4">
                  <FormError error={error} />
                </div>
              ) : (
                <Loading />
              ))}
            {listing?.folders.length === 0 && (
              <p className="m-auto px-6 text-center text-muted">
                {opened === null ? (
                  <>
                    The server may not read any folder yet. Start it with{' '}
                    <code className="whitespace-nowrap">--allow-import DIR</code>, or upload the images
                    instead.
                  </>
                ) : (
                  'This folder has no sub-folders.'
                )}
              </p>
            )}
          </div>
        </>
      )}
    </Field>
  );
}
