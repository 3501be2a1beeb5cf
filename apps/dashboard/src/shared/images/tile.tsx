import { Check, FileX, Maximize2, ScanSearch } from 'lucide-react';
import Link from 'next/link';
import type { ComponentProps, ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';
import { getFileName, type GridImage } from '@/shared/images/grid-image';
import { Image } from '@/shared/images/image';

const ON_HOVER =
  'opacity-0 transition-opacity group-hover:opacity-100 group-has-focus-visible:opacity-100 pointer-coarse:opacity-60';
const CORNER_BUTTON =
  'absolute top-1.5 grid size-6 place-items-center rounded-md bg-black/65 text-white hover:bg-black/85';

interface TileProps extends Omit<ComponentProps<typeof Link>, 'onSelect'> {
  image: GridImage;
  /** Show all of the image, instead of filling the square. */
  whole?: boolean;
  selected?: boolean;
  /** Makes a plain click select, where it would follow the link. */
  selecting?: boolean;
  onSelect?: (extend: boolean) => void;
  onPreview?: () => void;
  /** Laid over the bottom edge; see `TileBadge`. */
  children?: ReactNode;
}

/** A square image that is a link. Its corner buttons are for the pointer; the keyboard has shortcuts. */
export function Tile({
  image,
  whole,
  selected,
  selecting,
  onSelect,
  onPreview,
  children,
  ...link
}: TileProps): ReactNode {
  return (
    <div className={twMerge('group relative aspect-square rounded-md bg-wash', selected && 'bg-accent')}>
      <Link
        prefetch={false}
        title={image.key}
        className={twMerge(
          'absolute inset-0 overflow-hidden rounded-md',
          selected && 'inset-1 rounded-sm bg-surface',
        )}
        onClick={(event) => {
          // Enter also fires a click event, with `detail` 0.
          const picks = selecting && event.detail > 0;
          if (!onSelect || !(picks || event.shiftKey || event.ctrlKey || event.metaKey)) return;
          event.preventDefault();
          onSelect(event.shiftKey);
        }}
        {...link}
      >
        <Image src={image.thumbnailUrl} alt={image.key} className={whole ? 'object-contain' : undefined} />
      </Link>
      <div className="pointer-events-none absolute inset-x-1.5 bottom-1.5 flex flex-col items-start gap-1">
        <span aria-hidden className="hidden max-w-full group-hover:flex group-has-focus-visible:flex">
          <TileBadge>
            <ScanSearch className="mr-1 inline size-3 align-[-2px]" />
            {getFileName(image.key)}
          </TileBadge>
        </span>
        {image.missing && (
          <TileBadge>
            <FileX className="mr-1 inline size-3 align-[-2px]" />
            File missing
          </TileBadge>
        )}
        {children && <div className="flex max-w-full gap-1">{children}</div>}
      </div>
      {onSelect && (
        <button
          type="button"
          role="checkbox"
          aria-checked={Boolean(selected)}
          aria-label={`Select ${image.key}`}
          tabIndex={-1}
          onClick={(event) => onSelect(event.shiftKey)}
          className={twMerge(CORNER_BUTTON, 'left-1.5', selected ? 'bg-accent hover:bg-accent' : ON_HOVER)}
        >
          <Check />
        </button>
      )}
      {onPreview && (
        <button
          type="button"
          aria-label={`Preview ${image.key}`}
          tabIndex={-1}
          onClick={onPreview}
          className={twMerge(CORNER_BUTTON, 'right-1.5', ON_HOVER)}
        >
          <Maximize2 className="size-3.5" />
        </button>
      )}
    </div>
  );
}

/** Text that stays readable on any image. */
export function TileBadge({ className, ...rest }: ComponentProps<'span'>): ReactNode {
  return (
    <span
      className={twMerge(
        'truncate rounded bg-black/70 px-1.5 text-[0.6875rem] leading-5 font-medium text-white tabular-nums',
        className,
      )}
      {...rest}
    />
  );
}
