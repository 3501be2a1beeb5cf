import { Ellipsis, Pencil, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { fetchNextGroupQuery } from '@/api/group-queries';
import { NO_PAGE, usePaged } from '@/api/hooks';
import { Button, IconButton } from '@/components/button';
import { Menu, MenuItem } from '@/components/menu';
import { NameDialog } from '@/components/name-dialog';
import { PagedList } from '@/components/paged-list';
import { formatCount, formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { showError } from '@/lib/toast';
import { useEdit } from '@/shared/history/edits';
import { ImageRow } from '@/shared/images/image-row';

const GroupsQuery = graphql(`
  query QueryGroups($collection: String!, $after: String) {
    collection(name: $collection) {
      queryGroups(first: 50, after: $after) {
        nodes {
          name
          imageCount
          queryCount
          cover {
            thumbnailUrl
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);
const Rename = graphql(`
  mutation RenameGroup($collection: String!, $name: String!, $to: String!) {
    edit: renameGroup(collection: $collection, name: $name, to: $to) {
      id
      summary
    }
  }
`);
const Delete = graphql(`
  mutation DeleteGroup($collection: String!, $name: String!) {
    edit: deleteGroup(collection: $collection, name: $name) {
      id
      summary
    }
  }
`);

/** With `quiet`, it shows nothing while there is no group. */
export function GroupList({ quiet }: { quiet: boolean }): ReactNode {
  const collection = useCollection().name;
  const groups = usePaged(
    ['QueryGroups', collection],
    async (after, signal) =>
      (await request(GroupsQuery, { collection, after }, signal)).collection?.queryGroups ?? NO_PAGE,
  );
  const [renaming, setRenaming] = useState<string>();
  const rename = useEdit(Rename, { onDone: () => setRenaming(undefined), inlineError: true });
  const remove = useEdit(Delete);
  const router = useRouter();
  const judgeGroup = (group: string): void =>
    void fetchNextGroupQuery(collection, group).then(
      (key) => router.push(getCollectionHref(collection, 'judge', { group, key })),
      showError,
    );
  if (quiet && groups.nodes.length === 0) return null;
  return (
    <section className="flex flex-col gap-3">
      <div>
        <h2 className="font-semibold">Query groups</h2>
        <p className="mt-1 text-muted">
          The images of a group are the right answers to each of its queries. To make one, select pictures and
          open “More actions”.
        </p>
      </div>
      <PagedList list={groups} label="Query groups" empty={null}>
        {({ name, imageCount, queryCount, cover }) => (
          <li key={name} className="flex items-center gap-2 pr-2">
            <ImageRow
              href={getCollectionHref(collection, '', { group: name })}
              src={cover?.thumbnailUrl}
              title={name}
            >
              {formatPlural(imageCount, 'image')}, {formatCount(queryCount)} as queries
            </ImageRow>
            <Button
              needs="curator"
              aria-label={`Judge the group ${name}`}
              disabled={queryCount === 0}
              onClick={() => judgeGroup(name)}
            >
              Judge
            </Button>
            <Menu
              trigger={<IconButton icon={Ellipsis} label={`Actions for the group ${name}`} needs="curator" />}
            >
              <MenuItem icon={Pencil} onSelect={() => setRenaming(name)}>
                Rename…
              </MenuItem>
              <MenuItem icon={Trash2} danger onSelect={() => remove.mutate({ collection, name })}>
                Delete
              </MenuItem>
            </Menu>
          </li>
        )}
      </PagedList>
      {renaming !== undefined && (
        <NameDialog
          title={`Rename “${renaming}”`}
          submitLabel="Rename"
          initial={renaming}
          action={rename}
          onSubmit={(to) => rename.mutate({ collection, name: renaming, to })}
          onClose={() => setRenaming(undefined)}
        />
      )}
    </section>
  );
}
