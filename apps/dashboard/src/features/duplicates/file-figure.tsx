import Link from 'next/link';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '@/api/graphql';
import { formatBytes } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { Image } from '@/shared/images/image';

export const FileFields = graphql(`
  fragment FileFields on Image {
    key
    width
    height
    byteSize
    format
    thumbnailUrl
  }
`);

export const FIGURE_GRID_CLASS = 'grid grid-cols-2 gap-3 sm:grid-cols-[repeat(auto-fill,minmax(12rem,1fr))]';

interface FileFigureProps {
  collection: string;
  image: ResultOf<typeof FileFields>;
  badge?: ReactNode;
  isCurrent?: boolean;
  isDimmed?: boolean;
}

/** An image that links to more like it, above what tells one copy from another. */
export function FileFigure({ collection, image, badge, isCurrent, isDimmed }: FileFigureProps): ReactNode {
  const { key, width, height, byteSize, format, thumbnailUrl } = image;
  return (
    <div className="min-w-0">
      <Link
        href={getCollectionHref(collection, 'similar', { key })}
        title={key}
        aria-current={isCurrent}
        className="relative block aspect-4/3 overflow-hidden rounded-lg bg-wash outline-offset-2 outline-accent-ink aria-[current=true]:outline-2"
      >
        <Image
          src={thumbnailUrl}
          alt={`More like ${key}`}
          className={`absolute inset-0 object-contain ${isDimmed ? 'opacity-30' : ''}`}
        />
        {badge && (
          <span className="absolute bottom-1.5 left-1.5 max-w-[calc(100%-0.75rem)] truncate rounded border bg-raised px-1.5 text-xs font-medium tabular-nums">
            {badge}
          </span>
        )}
      </Link>
      <p className="mt-2 wrap-anywhere">{key}</p>
      <p className="text-xs text-muted tabular-nums">
        {width} × {height} · {formatBytes(byteSize)} · {format.toUpperCase()}
      </p>
    </div>
  );
}
