import { ChevronLeft, ChevronRight, Info, LocateFixed, ScanSearch } from 'lucide-react';
import Link from 'next/link';
import type { KeyboardEvent, ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { getButtonClass, IconButton } from '@/components/button';
import { Dialog } from '@/components/dialog';
import { takeFocus } from '@/lib/focus';
import { formatCount } from '@/lib/format';
import { getCollectionHref, SOURCE_MEASURE } from '@/lib/params';
import { DetailsLine, useDetails } from '@/shared/images/details';
import type { ImageList } from '@/shared/images/grid';
import type { GridImage } from '@/shared/images/grid-image';
import { Image } from '@/shared/images/image';

interface PreviewProps {
  source: ImageList;
  index: number;
  getHref: (image: GridImage) => string;
  onMove: (index: number) => void;
  onClose: () => void;
}

/** One image of a grid, as large as the window. */
export function Preview({ source, index, getHref, onMove, onClose }: PreviewProps): ReactNode {
  const image = source.getImage(index);
  const { name } = useCollection();
  const details = useDetails(image?.key);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'ArrowLeft') onMove(index - 1);
    else if (event.key === 'ArrowRight') onMove(index + 1);
    else if (event.key === ' ' && !(event.target instanceof HTMLButtonElement)) onClose();
    else return;
    event.preventDefault();
  };
  return (
    <div onKeyDown={onKeyDown}>
      <Dialog title={image?.key ?? 'Loading…'} placement="full" onClose={onClose}>
        <div className="relative min-h-0 flex-1 border-y bg-canvas">
          {image && (
            <Image
              src={details?.previewUrl ?? image.thumbnailUrl}
              alt={image.key}
              className="absolute object-contain"
            />
          )}
        </div>
        <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
          <DetailsLine details={details} />
          <div className="ml-auto flex flex-wrap items-center justify-end gap-1">
            <IconButton
              icon={ChevronLeft}
              repeatable
              label="Previous"
              keys="arrowleft"
              onClick={() => onMove(index - 1)}
            />
            <span className="text-muted tabular-nums">
              {formatCount(index + 1)} of {formatCount(source.count)}
            </span>
            <IconButton
              icon={ChevronRight}
              repeatable
              label="Next"
              keys="arrowright"
              onClick={() => onMove(index + 1)}
            />
            <Link
              href={getCollectionHref(name, 'image', { key: image?.key })}
              prefetch={false}
              className={getButtonClass('secondary', 'ml-2 max-sm:w-8 max-sm:px-0')}
            >
              <Info />
              <span className="max-sm:sr-only">Details</span>
            </Link>
            <Link
              href={getCollectionHref(name, 'similar', { key: image?.key, measure: SOURCE_MEASURE })}
              prefetch={false}
              className={getButtonClass('secondary', 'ml-2 max-sm:w-8 max-sm:px-0')}
            >
              <LocateFixed />
              <span className="max-sm:sr-only">Find the source</span>
            </Link>
            <Link
              href={image ? getHref(image) : ''}
              prefetch={false}
              ref={takeFocus}
              className={getButtonClass('primary', 'ml-2')}
            >
              <ScanSearch />
              More like this
            </Link>
          </div>
        </div>
      </Dialog>
    </div>
  );
}
