import { RefreshCw, ScanSearch } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useAction } from '@/api/hooks';
import { isActive } from '@/api/job';
import { Banner, ErrorBanner } from '@/components/banner';
import { Button, IconButton } from '@/components/button';
import { Page } from '@/components/page';
import { Failed, Loading } from '@/components/states';
import { AreaImages } from '@/features/map/area-images';
import { formatArea, parseArea } from '@/features/map/geometry';
import { Legend } from '@/features/map/legend';
import { MapCanvas } from '@/features/map/map-canvas';
import { useMatchMarkers } from '@/features/map/matches';
import { useGrouping, usePoints, type ColouredPoints } from '@/features/map/points';
import { formatPlural } from '@/lib/format';
import { setParams } from '@/lib/params';
import { NEW_SEARCH, useSearch } from '@/shared/examples/search';
import { toFilterParams, useFilter, type ImageFilter } from '@/shared/filter/filter';
import { FilterPanel } from '@/shared/filter/filter-panel';
import { FilterSummary } from '@/shared/filter/filter-summary';
import { useRecentJobs } from '@/shared/imports/activity';
import { NoImagesYet } from '@/shared/imports/add-images';
import { JobProgress } from '@/shared/jobs/controls';

const StartLayout = graphql(`
  mutation StartMapLayout($collection: String!) {
    startMapLayout(collection: $collection) {
      id
    }
  }
`);

const MAP_JOB_KINDS = ['map'];

function MapBody({ points, filter }: { points: ColouredPoints; filter: ImageFilter | null }): ReactNode {
  const { layoutId } = points;
  const search = useSearch();
  const matches = useMatchMarkers(search, layoutId);
  const area = parseArea(useSearchParams().get('area'));
  const mapArea = area?.layoutId === layoutId ? area : undefined;
  const areaFilter = mapArea && { ...filter, mapArea };
  const clearButton = (
    <Button variant="ghost" onClick={() => setParams({ ...NEW_SEARCH, measure: null })}>
      Clear
    </Button>
  );
  return (
    <>
      {search && (
        <Banner icon={ScanSearch} actions={clearButton}>
          The best matches of {'key' in search.example ? search.example.key : 'your file'}
        </Banner>
      )}
      <ErrorBanner error={matches.error} retry={() => void matches.refetch()} />
      <MapCanvas
        points={points}
        filter={filter}
        matches={matches.data ?? []}
        selectedPolygon={mapArea?.polygon}
        onSelect={(polygon) => setParams({ area: formatArea({ layoutId, polygon }) })}
      />
      {areaFilter && <AreaImages key={JSON.stringify(areaFilter)} filter={areaFilter} />}
    </>
  );
}

export function MapPage(): ReactNode {
  const { name: collection, imageCount } = useCollection();
  const filter = useFilter();
  const grouping = useGrouping();
  const { data: points, error, refetch } = usePoints(filter, grouping);
  const startLayout = useAction(StartLayout);
  const job = useRecentJobs(MAP_JOB_KINDS).find(isActive);
  const renderBody = (): ReactNode => {
    if (imageCount === 0) return <NoImagesYet />;
    if (points) return <MapBody points={points} filter={filter} />;
    if (error) return <Failed title="Could not load the map" error={error} retry={refetch} />;
    return <Loading slow="The map is laid out when it is first opened." />;
  };
  return (
    <Page
      title="Map"
      detail={points && formatPlural(points.count, 'image')}
      actions={
        <IconButton
          icon={RefreshCw}
          label="Lay out again"
          needs="curator"
          busy={startLayout.isPending || Boolean(job)}
          onClick={() => startLayout.mutate({ collection })}
        />
      }
      panel={{
        title: 'Colours and filters',
        content: (
          <>
            <Legend grouping={grouping} filter={filter} points={points} />
            <FilterPanel filter={filter} onChange={(changed) => setParams(toFilterParams(changed))} />
          </>
        ),
        summary: <FilterSummary />,
      }}
    >
      {job && (
        <Banner>
          <JobProgress job={job} />
        </Banner>
      )}
      {points && <ErrorBanner error={error} retry={refetch} />}
      {renderBody()}
    </Page>
  );
}
