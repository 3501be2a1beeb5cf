import { useLayoutEffect, useRef, useState, type RefObject } from 'react';
import { computeLayout, getRevealOffset, PADDING, type GridLayout } from '@/shared/images/layout';

const OVERSCAN_ROWS = 2;

interface Viewport {
  layout: GridLayout;
  /** The tiles to render are those from `start` up to, but without, `end`. */
  start: number;
  end: number;
  firstInView: number;
  /** Where the first rendered row goes in the scrolling element. */
  top: number;
  onScroll: () => void;
  reveal: (index: number) => void;
}

/**
 * Follows which tiles of a grid are near the viewport. The first one in view stays there when the tiles or
 * the window change size, and comes back with Back and with a reload.
 */
export function useViewport(
  scroller: RefObject<HTMLElement | null>,
  count: number,
  tileSize: number,
): Viewport {
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [row, setRow] = useState(0);
  const [lag, setLag] = useState(0);
  const anchor = useRef({ storageKey: '', index: 0 });
  const layout = computeLayout(count, tileSize, size);
  const { columns, rowStride, speed, rowsInView } = layout;

  useLayoutEffect(() => {
    const element = scroller.current!;
    const storageKey = `kolmo.scroll.${window.navigation?.currentEntry?.key}${location.search}`;
    anchor.current = { storageKey, index: Number(sessionStorage.getItem(storageKey)) };
    const measure = (): void => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [scroller]);

  const measured = size.width > 0;
  useLayoutEffect(() => {
    if (measured)
      scroller.current!.scrollTo({ top: (Math.floor(anchor.current.index / columns) * rowStride) / speed });
  }, [scroller, measured, columns, rowStride, speed]);

  const onScroll = (): void => {
    const { scrollTop } = scroller.current!;
    const nearestRow = Math.round((scrollTop * speed) / rowStride);
    setRow(nearestRow);
    setLag(scrollTop * (speed - 1));
    if (nearestRow === Math.floor(anchor.current.index / columns)) return;
    anchor.current.index = nearestRow * columns;
    sessionStorage.setItem(anchor.current.storageKey, String(anchor.current.index));
  };

  const firstRow = Math.max(0, row - OVERSCAN_ROWS);
  return {
    layout,
    start: Math.min(count, firstRow * columns),
    end: measured ? Math.min(count, (row + rowsInView + OVERSCAN_ROWS) * columns) : 0,
    firstInView: Math.min(count - 1, row * columns),
    top: PADDING + firstRow * rowStride - lag,
    onScroll,
    reveal(index) {
      const element = scroller.current!;
      element.scrollTo({ top: getRevealOffset(index, element.scrollTop * speed, layout) / speed });
      onScroll();
    },
  };
}
