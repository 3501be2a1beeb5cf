import { ArrowLeft, Shapes } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { refresh } from '@/api/cache';
import { hasCode, request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { usePaged } from '@/api/hooks';
import { ErrorBanner } from '@/components/banner';
import { Button, IconButton } from '@/components/button';
import { Empty, Failed, Loading } from '@/components/states';
import { formatPlural } from '@/lib/format';
import { getCollectionHref, setParams } from '@/lib/params';
import { useShortcuts } from '@/lib/shortcuts';
import { useEdit } from '@/shared/history/edits';
import { ImageGrid, type ImageList } from '@/shared/images/grid';
import { GridImageFields } from '@/shared/images/grid-image';
import { TileBadge } from '@/shared/images/tile';
import { LabelInput } from '@/shared/labelling/label-input';
import { useSelection } from '@/shared/labelling/selection';

const ClusterQuery = graphql(
  `
    query Cluster($collection: String!, $id: ID!, $first: Int!, $offset: Int!) {
      cluster(collection: $collection, id: $id) {
        version
        imageCount
        images(first: $first, offset: $offset) {
          ...GridImageFields
        }
      }
    }
  `,
  [GridImageFields],
);

const LabelCluster = graphql(`
  mutation LabelCluster(
    $collection: String!
    $id: ID!
    $label: String!
    $except: [String!]
    $version: String!
  ) {
    edit: labelCluster(
      collection: $collection
      id: $id
      label: $label
      except: $except
      version: $version
      ignoreCase: true
    ) {
      id
      summary
    }
  }
`);

const PAGE = 500;

/** One cluster, to name. Selected images are outliers, which do not get the label. */
export function ClusterView({ id }: { id: string }): ReactNode {
  const { name: collection } = useCollection();
  const { firstPage, nodes, error, hasMore, loadMore, retry } = usePaged(
    ['Cluster', collection, id],
    async (after, signal) => {
      const offset = Number(after);
      const { cluster } = await request(ClusterQuery, { collection, id, first: PAGE, offset }, signal);
      const pageInfo = { hasNextPage: offset + PAGE < cluster.imageCount, endCursor: String(offset + PAGE) };
      return { ...cluster, nodes: cluster.images, pageInfo };
    },
  );
  const source: ImageList = {
    count: nodes.length,
    getImage: (index) => nodes[index],
    onRange: (_, end) => hasMore && !error && end + PAGE / 5 >= nodes.length && loadMore(),
  };
  const outliers = useSelection(source);
  const [label, setLabel] = useState('');
  const field = useRef<HTMLInputElement>(null);
  const closeCluster = (): void => setParams({ cluster: null });
  const name = useEdit(LabelCluster, { onDone: closeCluster });
  useShortcuts('Cluster', [{ keys: 't', label: 'Name the cluster', run: () => field.current?.focus() }]);

  const isExpired = hasCode(error, 'UNKNOWN_CLUSTER');
  if (isExpired || firstPage?.imageCount === 0) {
    return (
      <Empty
        icon={Shapes}
        title={isExpired ? 'The clusters have changed' : 'This cluster is named'}
        actions={<Button onClick={closeCluster}>All clusters</Button>}
      >
        {isExpired
          ? 'Images were added or deleted since it was listed.'
          : 'None of its images is unlabelled.'}
      </Empty>
    );
  }
  if (!firstPage)
    return error ? <Failed title="Could not load the cluster" error={error} retry={retry} /> : <Loading />;
  const except = nodes.filter(outliers.has).map(({ key }) => key);
  const count = firstPage.imageCount - except.length;
  return (
    <>
      <form
        aria-label="Name the cluster"
        className="flex shrink-0 flex-wrap items-center gap-2 border-b p-2"
        onSubmit={(event) => {
          event.preventDefault();
          name.mutate(
            { collection, id, label, except, version: firstPage.version },
            { onError: () => void refresh() },
          );
        }}
      >
        <IconButton icon={ArrowLeft} label="All clusters" onClick={closeCluster} />
        <LabelInput
          ref={field}
          aria-label="Label"
          placeholder="Label (T)"
          className="max-w-64 flex-1"
          value={label}
          onChange={({ target }) => setLabel(target.value)}
        />
        <Button type="submit" variant="primary" needs="curator" busy={name.isPending} disabled={count === 0}>
          Label {formatPlural(count, 'image')}
        </Button>
        <p className="px-2 text-muted max-md:w-full">
          Select strays (X) to leave them out. They tend to come last.
        </p>
      </form>
      <ErrorBanner error={error} retry={retry} />
      <ImageGrid
        label="Images of the cluster"
        source={source}
        getHref={({ key }) => getCollectionHref(collection, 'similar', { key })}
        selection={outliers}
        overlay={(image) => outliers.has(image) && <TileBadge>Left out</TileBadge>}
      />
    </>
  );
}
