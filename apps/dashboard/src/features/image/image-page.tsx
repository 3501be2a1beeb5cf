import { ImageOff, LocateFixed, Scale, ScanSearch } from 'lucide-react';
import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { getButtonClass } from '@/components/button';
import { Page, PageBody } from '@/components/page';
import { Empty, Loaded } from '@/components/states';
import { DistancesCard } from '@/features/image/distances';
import { LabelsCard } from '@/features/image/labels';
import { MetadataCard } from '@/features/image/metadata';
import { NeighboursCard } from '@/features/image/neighbours';
import { formatBytes } from '@/lib/format';
import { getCollectionHref, SOURCE_MEASURE } from '@/lib/params';
import { getFileName } from '@/shared/images/grid-image';
import { Image } from '@/shared/images/image';

const ImageQuery = graphql(`
  query ImagePage($collection: String!, $key: String!) {
    collection(name: $collection) {
      image(key: $key) {
        key
        labels
        missing
        thumbnailUrl
        metadata
        width
        height
        byteSize
        format
        previewUrl
      }
    }
  }
`);

const LINKS = [
  { page: 'judge', label: 'Judge its results', icon: Scale },
  { page: 'similar', label: 'Find the source', icon: LocateFixed, measure: SOURCE_MEASURE },
  { page: 'similar', label: 'More like this', icon: ScanSearch },
];

export function ImagePage(): ReactNode {
  const { name } = useCollection();
  const params = useSearchParams();
  const [key, other] = [params.get('key') ?? '', params.get('other')];
  const query = useApi(ImageQuery, { collection: name, key });
  return (
    <Page
      title={getFileName(key) || 'Image'}
      actions={
        query.data?.collection?.image &&
        LINKS.map(({ page, label, icon: Icon, measure }) => (
          <Link
            key={label}
            href={getCollectionHref(name, page, { key, measure })}
            className={getButtonClass('ghost', 'max-sm:w-8 max-sm:px-0')}
          >
            <Icon />
            <span className="max-sm:sr-only">{label}</span>
          </Link>
        ))
      }
    >
      <Loaded query={query} what="the image">
        {({ collection }) => {
          if (!collection?.image) return <NoImage />;
          const { metadata, width, height, byteSize, format, previewUrl } = collection.image;
          return (
            <PageBody key={key} wide>
              <div className="grid gap-5 md:grid-cols-[minmax(0,1fr)_20rem]">
                <figure className="flex min-w-0 flex-col overflow-hidden rounded-xl border bg-canvas">
                  <div className="relative max-md:aspect-4/3 md:min-h-[45dvh] md:flex-1">
                    <Image src={previewUrl} alt={key} className="absolute object-contain" />
                  </div>
                  <figcaption className="px-4 py-2 text-center text-xs wrap-anywhere text-muted tabular-nums">
                    {key} · {width} × {height} · {format.toUpperCase()} · {formatBytes(byteSize)}
                  </figcaption>
                </figure>
                <div className="min-w-0 space-y-5">
                  <LabelsCard image={collection.image} />
                  <MetadataCard imageKey={key} metadata={metadata} />
                </div>
              </div>
              <NeighboursCard imageKey={key} other={other} />
              <DistancesCard key={other} from={key} to={other} />
            </PageBody>
          );
        }}
      </Loaded>
    </Page>
  );
}

function NoImage(): ReactNode {
  const { name } = useCollection();
  return (
    <Empty
      icon={ImageOff}
      title="No such image"
      actions={
        <Link href={getCollectionHref(name)} className={getButtonClass()}>
          Open the gallery
        </Link>
      }
    >
      It may have been renamed or deleted.
    </Empty>
  );
}
