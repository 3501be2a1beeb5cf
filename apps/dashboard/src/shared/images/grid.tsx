import { useRouter, useSearchParams } from 'next/navigation';
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { useLabelColours } from '@/api/labels';
import { Swatch } from '@/components/swatch';
import { takeFocus } from '@/lib/focus';
import { getCollectionHref, setParams } from '@/lib/params';
import { useShortcuts } from '@/lib/shortcuts';
import { useStore } from '@/lib/store';
import { useUndoTarget } from '@/shared/history/hooks';
import type { GridImage } from '@/shared/images/grid-image';
import { GAP, PADDING } from '@/shared/images/layout';
import { useMarquee } from '@/shared/images/marquee';
import { Preview } from '@/shared/images/preview';
import { Tile, TileBadge } from '@/shared/images/tile';
import { tileOptions } from '@/shared/images/view-options';
import { useViewport } from '@/shared/images/viewport';

/** A list of images, of which only a part need be loaded. */
export interface ImageList {
  count: number;
  /** Undefined until it is loaded. */
  getImage: (index: number) => GridImage | undefined;
  /** Called with the requested index range [`start`, `end`) when scrolling stops. */
  onRange?: (start: number, end: number) => void;
}

export interface GridSelection {
  has: (image: GridImage) => boolean;
  toggle: (image: GridImage) => void;
  mark: (keys: readonly string[], selected: boolean) => void;
  /** Adds the images from `first` to `last`, both included. Some may not be loaded. */
  addRange: (first: number, last: number) => void;
  /** While any is selected, a plain click selects too. */
  count: number;
}

/** What a grid shows at this moment. */
export interface GridView {
  /** The loaded images near the viewport, from the index `start` on. */
  visibleImages: GridImage[];
  start: number;
  cursorIndex: number;
  /** The image under the keyboard's cursor, unless that is scrolled away. */
  current?: GridImage;
}

interface GridProps {
  label: string;
  source: ImageList;
  /** Where "more like this" leads. */
  getHref: (image: GridImage) => string;
  overlay?: (image: GridImage, index: number) => ReactNode;
  /** The index from which images are dimmed. A line marks it. */
  dividerIndex?: number;
  /** With one, tiles are selected by their check box, by Ctrl or Shift and a click, by a drag, and by X. */
  selection?: GridSelection;
  /** Called with the image under the keyboard cursor, for shortcuts that act on it. */
  onCursor?: (image: GridImage, index: number) => void;
  renderFooter?: (view: GridView) => ReactNode;
}

const SCROLL_DEBOUNCE_MS = 50;
const MAX_BADGES = 2;

function getItemClass(index: number, dividerIndex: number): string | undefined {
  if (index < dividerIndex) return undefined;
  const dimmed = '[&:not(:hover,:focus-within)_img]:opacity-55';
  const line =
    'relative before:absolute before:inset-y-0 before:-left-1 before:z-10 before:w-1 before:rounded-full before:bg-warning';
  return index === dividerIndex ? `${dimmed} ${line}` : dimmed;
}

/**
 * Fills the rest of a page with any number of images, and renders only those near the viewport. Give it a
 * new `key` when it shows another list.
 */
export function ImageGrid(props: GridProps): ReactNode {
  const {
    label,
    source,
    getHref,
    overlay,
    dividerIndex = Infinity,
    selection,
    onCursor,
    renderFooter,
  } = props;
  const { count, getImage } = source;
  const options = useStore(tileOptions);
  const router = useRouter();
  const collection = useCollection().name;
  const colours = useLabelColours();
  const marquee = useMarquee(selection && ((keys) => selection.mark(keys, true)));
  const scroller = useRef<HTMLDivElement>(null);
  const { layout, start, end, firstInView, top, onScroll, reveal } = useViewport(
    scroller,
    count,
    options.size,
  );
  // `needsFocus` lasts until the tile has it, since a far tile has yet to load.
  const [storedCursor, setCursor] = useState({ index: -1, needsFocus: false });
  // When the last image leaves the list, the cursor moves to the one before it.
  const cursor = storedCursor.index < count ? storedCursor : { index: count - 1, needsFocus: true };
  // The preview has its own history entry, so that Back closes it and changes nothing else.
  const previewing = useSearchParams().has('preview') && cursor.index >= 0;
  const lastToggled = useRef<number>(undefined);
  const hasCursor = cursor.index >= start && cursor.index < end;
  const current = hasCursor ? cursor.index : firstInView;

  const announceRange = useEffectEvent(() => source.onRange?.(start, end));
  useEffect(() => {
    const timer = setTimeout(() => announceRange(), SCROLL_DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [start, end, count]);

  const moveTo = (target: number): void => {
    const index = Math.max(0, Math.min(count - 1, target));
    reveal(index);
    setCursor({ index, needsFocus: true });
  };
  useUndoTarget(moveTo, end > 0);
  const select = (index: number, extend: boolean): void => {
    const image = getImage(index);
    if (extend && lastToggled.current !== undefined)
      selection?.addRange(Math.min(index, lastToggled.current), Math.max(index, lastToggled.current));
    else if (image) selection?.toggle(image);
    lastToggled.current = index;
  };
  const preview = (index: number): void => {
    moveTo(index);
    setParams({ preview: '1' });
  };
  const openDetails = (): void => {
    const image = getImage(current);
    if (image) router.push(getCollectionHref(collection, 'image', { key: image.key }));
  };
  const page = layout.columns * Math.max(1, layout.rowsInView - 2);
  const steps: Record<string, number> = {
    arrowleft: -1,
    arrowright: 1,
    arrowup: -layout.columns,
    arrowdown: layout.columns,
    pageup: -page,
    pagedown: page,
  };
  const move = (keys: string): void => moveTo(hasCursor ? current + steps[keys] : current);
  useShortcuts('Pictures', [
    { keys: ['arrowleft', 'arrowright', 'arrowup', 'arrowdown'], label: 'Move', run: move },
    { keys: ['pageup', 'pagedown'], label: 'Move by a screen', run: move },
    { keys: ['home', 'end'], label: 'First or last', run: (keys) => moveTo(keys === 'home' ? 0 : count) },
    { keys: 'enter', label: 'More like this' },
    { keys: 'space', label: 'Preview', run: () => preview(current) },
    { keys: 'i', label: 'Details', run: openDetails },
    { keys: 'x', label: 'Select', run: () => select(current, false), enabled: Boolean(selection) },
    {
      keys: 'shift+x',
      label: 'Select up to here',
      run: () => select(current, true),
      enabled: Boolean(selection),
    },
  ]);

  const renderTile = (image: GridImage, index: number): ReactNode => (
    <Tile
      image={image}
      href={getHref(image)}
      whole={options.whole}
      tabIndex={index === current ? 0 : -1}
      ref={index === cursor.index && cursor.needsFocus && !previewing ? takeFocus : undefined}
      onFocus={() => {
        setCursor({ index, needsFocus: false });
        onCursor?.(image, index);
      }}
      selected={selection?.has(image) || marquee.keys.has(image.key)}
      selecting={Boolean(selection?.count)}
      onSelect={selection && ((extend) => select(index, extend))}
      onPreview={() => preview(index)}
    >
      {overlay?.(image, index)}
      {options.labels &&
        image.labels.slice(0, MAX_BADGES).map((name) => (
          <TileBadge key={name} className="[&>span]:mr-1">
            <Swatch colour={colours.get(name)} />
            {name}
          </TileBadge>
        ))}
      {options.labels && image.labels.length > MAX_BADGES && (
        <TileBadge className="shrink-0">+{image.labels.length - MAX_BADGES}</TileBadge>
      )}
    </Tile>
  );

  const rendered = Array.from({ length: end - start }, (_, position) => getImage(start + position));
  const view = {
    visibleImages: rendered.filter((image) => image !== undefined),
    start,
    cursorIndex: cursor.index,
    current: hasCursor ? rendered[cursor.index - start] : undefined,
  };
  return (
    <>
      <div
        ref={scroller}
        onScroll={onScroll}
        className="min-h-0 flex-1 overflow-y-scroll [overflow-anchor:none]"
      >
        <div
          className="relative min-h-full overflow-clip select-none"
          style={{ height: layout.scrollHeight }}
          {...marquee.handlers}
        >
          <ul
            aria-label={label}
            className="absolute grid"
            style={{
              top,
              insetInline: PADDING,
              gap: GAP,
              gridTemplateColumns: `repeat(${layout.columns}, minmax(0, 1fr))`,
            }}
          >
            {rendered.map((image, position) => {
              const index = start + position;
              return (
                <li
                  key={index}
                  className={getItemClass(index, dividerIndex)}
                  data-key={image?.key}
                  aria-posinset={index + 1}
                  aria-setsize={count}
                >
                  {image ? renderTile(image, index) : <div className="aspect-square rounded-md bg-wash" />}
                </li>
              );
            })}
          </ul>
          {marquee.box && (
            <div className="absolute rounded-sm border border-accent bg-accent/15" style={marquee.box} />
          )}
        </div>
        {previewing && (
          <Preview
            source={source}
            index={cursor.index}
            getHref={getHref}
            onMove={moveTo}
            onClose={() => history.back()}
          />
        )}
      </div>
      {renderFooter?.(view)}
    </>
  );
}
