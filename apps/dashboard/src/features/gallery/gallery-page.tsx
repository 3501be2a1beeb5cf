import { Hourglass, ListFilter } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { isActive } from '@/api/job';
import { ErrorBanner } from '@/components/banner';
import { Button } from '@/components/button';
import { Page } from '@/components/page';
import { Empty, Loaded } from '@/components/states';
import { SortPanel, useSort } from '@/features/gallery/sort';
import { useGallery, createFullList } from '@/shared/labelling/gallery-source';
import { formatCount, formatPlural } from '@/lib/format';
import { getCollectionHref, setParams } from '@/lib/params';
import { SearchByFileButton } from '@/shared/examples/search-by-file';
import { toFilterParams, useFilter, type ImageFilter } from '@/shared/filter/filter';
import { FilterPanel } from '@/shared/filter/filter-panel';
import { FilterSummary } from '@/shared/filter/filter-summary';
import { ViewOptions } from '@/shared/images/view-options';
import { Activity, useRecentJobs } from '@/shared/imports/activity';
import { AddImagesMenu, NoImagesYet } from '@/shared/imports/add-images';
import { useUploads } from '@/shared/imports/upload-banners';
import { LabellingGrid } from '@/shared/labelling/labelling-grid';

function setFilter(filter: ImageFilter | null): void {
  setParams(toFilterParams(filter));
}

export function GalleryPage(): ReactNode {
  const { name, imageCount } = useCollection();
  const filter = useFilter();
  const sort = useSort();
  const gallery = useGallery(name, filter, sort);
  const matching = filter && gallery.data ? `${formatCount(gallery.data.count)} of ` : '';
  return (
    <Page
      title="Gallery"
      detail={matching + formatPlural(imageCount, 'image')}
      actions={
        <>
          {imageCount > 0 && <SearchByFileButton />}
          <AddImagesMenu />
          <ViewOptions />
        </>
      }
      panel={
        imageCount > 0
          ? {
              title: 'Filters',
              content: (
                <>
                  <SortPanel />
                  <FilterPanel filter={filter} onChange={setFilter} />
                </>
              ),
              summary: <FilterSummary />,
            }
          : undefined
      }
    >
      <Activity />
      {gallery.data && <ErrorBanner error={gallery.error} retry={gallery.refetch} />}
      <Loaded query={gallery} what="the images">
        {(source) =>
          source.count > 0 ? (
            <LabellingGrid
              key={JSON.stringify([filter, sort])}
              label="Images"
              source={source}
              fullList={createFullList(name, filter, sort)}
              getHref={({ key }) => getCollectionHref(name, 'similar', { key })}
            />
          ) : (
            <EmptyGallery filtered={filter !== null} />
          )
        }
      </Loaded>
    </Page>
  );
}

function EmptyGallery({ filtered }: { filtered: boolean }): ReactNode {
  const importing = useRecentJobs().some(isActive);
  const uploading = useUploads().some((upload) => upload.running);
  if (filtered) {
    return (
      <Empty
        icon={ListFilter}
        title="No image passes the filter"
        actions={<Button onClick={() => setFilter(null)}>Clear the filter</Button>}
      >
        Loosen it, or clear it to see every image.
      </Empty>
    );
  }
  if (!importing && !uploading) return <NoImagesYet />;
  return (
    <Empty icon={Hourglass} title="The first images are on their way">
      They appear here as they are read. Click any of them to see the ones like it.
    </Empty>
  );
}
