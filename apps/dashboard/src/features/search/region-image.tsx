import { useState, type ComponentProps, type ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';
import type { Region } from '@/shared/examples/region';
import { Image } from '@/shared/images/image';

interface RegionImageProps extends ComponentProps<'div'> {
  url: string;
  alt: string;
  region: Region | null;
  /** A CSS length that the image's height stays within. */
  maxHeight: string;
}

/** An image with all but a region dimmed. The element is exactly the image, so the region's fractions apply to it. */
export function RegionImage({
  url,
  alt,
  region,
  maxHeight,
  className,
  children,
  ...rest
}: RegionImageProps): ReactNode {
  const [aspectRatio, setAspectRatio] = useState(4 / 3);
  const formatPercent = (share: number): string => `${share * 100}%`;
  return (
    <div
      className={twMerge('relative mx-auto overflow-hidden rounded-md bg-wash', className)}
      style={{ aspectRatio, width: `min(100%, ${maxHeight} * ${aspectRatio})` }}
      onLoad={({ target }) => {
        if (target instanceof HTMLImageElement) setAspectRatio(target.naturalWidth / target.naturalHeight);
      }}
      {...rest}
    >
      <Image src={url} alt={alt} className="absolute" />
      {region && (
        <div
          className="absolute border-2 border-white shadow-[0_0_0_100vmax_#000a]"
          style={{
            left: formatPercent(region.left),
            top: formatPercent(region.top),
            width: formatPercent(region.width),
            height: formatPercent(region.height),
          }}
        />
      )}
      {children}
    </div>
  );
}
