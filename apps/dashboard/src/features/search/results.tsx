import { useMutation } from '@tanstack/react-query';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { request } from '@/api/client';
import { graphql } from '@/api/graphql';
import { Banner, ErrorBanner } from '@/components/banner';
import { Button } from '@/components/button';
import { Failed, Loading } from '@/components/states';
import { MatchGrid } from '@/features/search/match-grid';
import { useMatches, buildSearchVariables, type Search } from '@/shared/examples/search';
import { formatPlural } from '@/lib/format';
import { setParams } from '@/lib/params';
import { showError } from '@/lib/toast';
import { parseSpec } from '@/shared/measures/spec';

const StartScan = graphql(`
  mutation StartExactScan(
    $collection: String!
    $to: Example!
    $region: Region
    $like: [Example!]
    $measure: String
    $filter: ImageFilter
  ) {
    startExactScan(
      collection: $collection
      to: $to
      region: $region
      like: $like
      measure: $measure
      filter: $filter
    ) {
      id
    }
  }
`);

/** The results of a search, which load further pages on scrolling. */
export function Results({ search }: { search: Search }): ReactNode {
  const { firstPage, nodes, error, hasMore, loadMore, retry } = useMatches(search);
  if (!firstPage)
    return error ? (
      <Failed title="The search failed" error={error} retry={retry} />
    ) : (
      <Loading slow="The first search under a measure has to read the images. Later ones are quicker." />
    );
  return (
    <>
      {firstPage.unmeasuredCount > 0 && (
        <Banner icon={TriangleAlert} tone="warning">
          This measure left out {formatPlural(firstPage.unmeasuredCount, 'image')} with no{' '}
          {parseSpec(search.measure).name === 'vector' ? 'vector' : 'readable file'}.
        </Banner>
      )}
      <ErrorBanner error={error} retry={retry} />
      <MatchGrid
        actions={!firstPage.exact && search.unlike.length === 0 && <ExactScanButton search={search} />}
        feedback
        matches={nodes}
        onEnd={hasMore && !error ? loadMore : undefined}
      />
    </>
  );
}

function ExactScanButton({ search }: { search: Search }): ReactNode {
  const scan = useMutation({
    mutationFn: async () => request(StartScan, await buildSearchVariables(search)),
    onError: showError,
  });
  const start = (): void =>
    scan.mutate(undefined, { onSuccess: (result) => setParams({ scan: result.startExactScan.id }) });
  return (
    <Button variant="ghost" needs="curator" busy={scan.isPending} onClick={start}>
      Run an exact scan
    </Button>
  );
}
