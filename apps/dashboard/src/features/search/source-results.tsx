import { Layers, SearchX, TriangleAlert } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { isActive, JobFields } from '@/api/job';
import { Banner } from '@/components/banner';
import { Button } from '@/components/button';
import { PageBody } from '@/components/page';
import { PagedList } from '@/components/paged-list';
import { Empty, Failed, Loading } from '@/components/states';
import { useShown } from '@/features/search/example';
import { OutlinedImage } from '@/features/search/outlined-image';
import { OverlayDialog } from '@/features/search/overlay-dialog';
import type { Search } from '@/shared/examples/search';
import { useSources, type SourceMatch } from '@/features/search/source-query';
import { formatCount, formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { JobProgress } from '@/shared/jobs/controls';

const JobsQuery = graphql(
  `
    query KeypointJobs($collection: String!) {
      jobs(collection: $collection, first: 20) {
        nodes {
          ...JobFields
        }
      }
    }
  `,
  [JobFields],
);

const JOB_POLL_INTERVAL_MS = 1000;

/** The verified matches of the measure `keypoints`, each beside the example. */
export function SourceResults({ search }: { search: Search }): ReactNode {
  const sources = useSources(search);
  const { firstPage, error, retry } = sources;
  const { url } = useShown(search);
  if (!firstPage)
    return error ? (
      <Failed title="The search failed" error={error} retry={retry} />
    ) : (
      <Preparation {...search} />
    );
  return (
    <>
      {firstPage.unmeasuredCount > 0 && (
        <Banner icon={TriangleAlert} tone="warning">
          The search left out {formatPlural(firstPage.unmeasuredCount, 'image')} with no readable file.
        </Banner>
      )}
      <PageBody wide>
        <PagedList
          list={sources}
          label="Sources"
          empty={
            <Empty icon={SearchX} title="No source found">
              No image {search.filter ? 'that passes the filter' : 'in this collection'} shares an area with
              the example. If the part that matters is small, choose it with Region.
            </Empty>
          }
        >
          {(match) => (
            <SourceRow key={match.image.key} collection={search.collection} exampleUrl={url} match={match} />
          )}
        </PagedList>
      </PageBody>
    </>
  );
}

function Preparation({ collection }: Search): ReactNode {
  const { data } = useApi(JobsQuery, { collection }, { refetchInterval: JOB_POLL_INTERVAL_MS });
  const job = data?.jobs.nodes.find((node) => node.kind === 'keypoints' && isActive(node));
  if (!job) return <Loading />;
  return (
    <div className="m-auto w-full max-w-md space-y-3 p-6">
      <JobProgress job={job} />
      <p className="text-muted">
        The first search describes every image once. The results appear when that is done.
      </p>
    </div>
  );
}

interface SourceRowProps {
  collection: string;
  exampleUrl: string | undefined;
  match: SourceMatch;
}

function SourceRow({
  collection,
  exampleUrl,
  match: { image, alignment, verdict },
}: SourceRowProps): ReactNode {
  const [isComparing, setIsComparing] = useState(false);
  if (!alignment) return null;
  return (
    <li className="space-y-3 p-4">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
        <Link
          href={getCollectionHref(collection, 'image', { key: image.key })}
          prefetch={false}
          className="min-w-0 rounded font-medium wrap-anywhere hover:underline"
        >
          {image.key}
        </Link>
        <p className="flex-1 whitespace-nowrap text-muted">
          {verdict === 'COPY' ? 'The same image' : `${formatCount(alignment.inlierCount)} points agree`}
        </p>
        <Button icon={Layers} disabled={!exampleUrl} onClick={() => setIsComparing(true)}>
          Overlay
        </Button>
      </div>
      <div className="grid items-center gap-3 sm:grid-cols-2">
        {exampleUrl ? (
          <OutlinedImage url={exampleUrl} alt="the example" polygon={alignment.examplePolygon} />
        ) : (
          <div />
        )}
        <OutlinedImage url={image.previewUrl} alt={image.key} polygon={alignment.polygon} />
      </div>
      {isComparing && exampleUrl && (
        <OverlayDialog
          exampleUrl={exampleUrl}
          image={image}
          alignment={alignment}
          onClose={() => setIsComparing(false)}
        />
      )}
    </li>
  );
}
