import type { ReactNode } from 'react';
import { RegionImage } from '@/features/search/region-image';
import type { Polygon } from '@/features/search/source-query';

/** An image with a polygon outlined, and the rest dimmed. */
export function OutlinedImage({
  url,
  alt,
  polygon,
}: {
  url: string;
  alt: string;
  polygon: Polygon;
}): ReactNode {
  const points = polygon.map(({ x, y }) => `${x},${y}`).join(' ');
  return (
    <RegionImage url={url} alt={alt} region={null} maxHeight="18rem">
      <svg
        role="img"
        aria-label={`Shared area of ${alt}`}
        viewBox="0 0 1 1"
        preserveAspectRatio="none"
        className="absolute inset-0 size-full"
      >
        <path d={`M0,0H1V1H0Z M${points}Z`} fillRule="evenodd" className="fill-black/45" />
        <polygon
          points={points}
          fill="none"
          strokeWidth={3}
          vectorEffect="non-scaling-stroke"
          className="stroke-amber-400"
        />
      </svg>
    </RegionImage>
  );
}
