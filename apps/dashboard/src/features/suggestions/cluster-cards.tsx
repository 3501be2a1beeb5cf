import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '@/api/graphql';
import { formatPlural } from '@/lib/format';
import { href } from '@/lib/params';
import { Image } from '@/shared/images/image';

export const ClusterCardFields = graphql(`
  fragment ClusterCardFields on Cluster {
    id
    imageCount
    images(first: 6) {
      key
      thumbnailUrl
    }
  }
`);

interface ClusterCardsProps {
  label: string;
  /** What a card is called, before its number. */
  noun: string;
  clusters: readonly ResultOf<typeof ClusterCardFields>[];
}

/** Each card opens its cluster, to name it. */
export function ClusterCards({ label, noun, clusters }: ClusterCardsProps): ReactNode {
  const params = useSearchParams();
  return (
    <ul aria-label={label} className="grid grid-cols-[repeat(auto-fill,minmax(15rem,1fr))] gap-4">
      {clusters.map(({ id, imageCount, images }, index) => (
        <li key={id}>
          <Link
            href={href('/collection/suggestions/', { cluster: id }, params)}
            prefetch={false}
            className="block overflow-hidden rounded-xl border hover:border-accent"
          >
            <span className="grid aspect-3/2 grid-cols-3 grid-rows-2 gap-px bg-wash">
              {images.map(({ key, thumbnailUrl }) => (
                <Image key={key} src={thumbnailUrl} alt="" className="min-h-0" />
              ))}
            </span>
            <span className="flex justify-between px-3 py-2">
              <span className="font-medium">
                {noun} {index + 1}
              </span>{' '}
              <span className="text-muted tabular-nums">{formatPlural(imageCount, 'image')}</span>
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}
