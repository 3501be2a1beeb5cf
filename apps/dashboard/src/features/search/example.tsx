import { useQuery } from '@tanstack/react-query';
import { Crop } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { toBase64 } from '@/api/base64';
import { STEADY } from '@/api/cache';
import { request } from '@/api/client';
import { graphql } from '@/api/graphql';
import { Button } from '@/components/button';
import { PanelSection } from '@/components/page';
import { formatRegion } from '@/shared/examples/region';
import { RegionDialog } from '@/features/search/region-dialog';
import { RegionImage } from '@/features/search/region-image';
import type { Search } from '@/shared/examples/search';
import { readUploadedExample } from '@/lib/example-store';
import { getCollectionHref, setParams } from '@/lib/params';
import { useShortcuts } from '@/lib/shortcuts';
import { DetailsLine, useDetails } from '@/shared/images/details';

const PLACEHOLDER = 'rounded-md bg-wash';

interface ExampleImage {
  name: string;
  url: string | undefined;
  details: ReturnType<typeof useDetails>;
}

const PreviewQuery = graphql(`
  query ExamplePreview($collection: String!, $base64: String!) {
    examplePreview(collection: $collection, base64: $base64)
  }
`);

/** The server renders it: browsers lack many formats, and a region refers to the image as the server decodes it. */
async function renderUploadedExample(
  collection: string,
  upload: string,
): Promise<{ name: string; url: string }> {
  const file = await readUploadedExample(upload);
  const { examplePreview } = await request(PreviewQuery, { collection, base64: await toBase64(file) });
  return { name: file.name, url: examplePreview };
}

export function useShown({ collection, example }: Search): ExampleImage {
  const details = useDetails('key' in example ? example.key : undefined);
  const upload = 'upload' in example ? example.upload : '';
  const { data } = useQuery({
    queryKey: ['UploadedExample', collection, upload],
    queryFn: () => renderUploadedExample(collection, upload),
    enabled: upload !== '',
    meta: STEADY,
    staleTime: 'static',
  });
  return 'key' in example
    ? { name: example.key, url: details?.previewUrl, details }
    : { name: data?.name ?? 'An uploaded image', url: data?.url, details };
}

export function ExamplePanel(search: Search): ReactNode {
  const { collection, example, region } = search;
  const { name, url, details } = useShown(search);
  return (
    <PanelSection
      title={region ? 'Example: a region' : 'Example'}
      action={
        'key' in example && (
          <Link
            href={getCollectionHref(collection, 'image', example)}
            className="rounded text-xs text-accent-ink hover:underline"
          >
            Details
          </Link>
        )
      }
    >
      <div className={`grid h-44 items-center ${url ? '' : PLACEHOLDER}`}>
        {url && <RegionImage url={url} alt={`Example: ${name}`} region={region} maxHeight="11rem" />}
      </div>
      <div className="space-y-1">
        <p className="font-medium wrap-anywhere">{name}</p>
        {'key' in example ? (
          <DetailsLine details={details} />
        ) : (
          <p className="text-xs text-muted">Uploaded for this search only</p>
        )}
      </div>
    </PanelSection>
  );
}

/** Replaces `ExamplePanel` while the side panel is hidden. */
export function ExampleStrip(search: Search): ReactNode {
  const { region, measure } = search;
  const { name, url } = useShown(search);
  return (
    <div className="flex shrink-0 items-center gap-3 border-b p-3">
      <div className={`grid size-16 shrink-0 items-center ${url ? '' : PLACEHOLDER}`}>
        {url && <RegionImage url={url} alt={`Example: ${name}`} region={region} maxHeight="4rem" />}
      </div>
      <div className="min-w-0">
        <p className="truncate font-medium">{name}</p>
        <p className="truncate text-muted">Measure: {measure}</p>
      </div>
    </div>
  );
}

/** For the toolbar: chooses the part of the example to search by. */
export function RegionButton(search: Search): ReactNode {
  const { region } = search;
  const { url } = useShown(search);
  const [open, setOpen] = useState(false);
  useShortcuts('Results', [{ keys: 'r', label: 'Search by a region', run: () => setOpen(true) }]);
  return (
    <>
      <Button variant="ghost" icon={Crop} className="max-md:w-8 max-md:px-0" onClick={() => setOpen(true)}>
        <span className="max-md:sr-only">Region</span>
      </Button>
      {open && url && (
        <RegionDialog
          url={url}
          region={region}
          onChoose={(chosen) => setParams({ region: chosen && formatRegion(chosen), scan: null })}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
