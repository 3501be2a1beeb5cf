import { useRef, useState, type CSSProperties, type HTMLAttributes } from 'react';

/** A shorter move is a click. */
const DRAG_PIXELS = 8;

interface Marquee {
  /** For the element that holds the tiles, each of which has `data-key`. */
  handlers: HTMLAttributes<HTMLElement>;
  /** Within that element, while a drag lasts. */
  box: CSSProperties | undefined;
  /** The keys of the tiles that the box touches. */
  keys: ReadonlySet<string>;
}

/** Lets a mouse drag a box over tiles. Touch input scrolls instead. */
export function useMarquee(onDone: ((keys: string[]) => void) | undefined): Marquee {
  const start = useRef<{ x: number; y: number }>(undefined);
  const dragged = useRef(false);
  const [drag, setDrag] = useState<{ box: CSSProperties; keys: Set<string> }>();
  const end = (): void => {
    start.current = undefined;
    setDrag(undefined);
  };
  const handlers: Marquee['handlers'] = {
    onDragStart: (event) => event.preventDefault(),
    onPointerDown({ pointerType, button, clientX, clientY, currentTarget }) {
      dragged.current = false;
      const { left, top } = currentTarget.getBoundingClientRect();
      if (pointerType === 'mouse' && button === 0) start.current = { x: clientX - left, y: clientY - top };
    },
    onPointerMove({ clientX, clientY, currentTarget, pointerId, buttons }) {
      if (!start.current) return;
      if (buttons === 0) return end();
      const origin = currentTarget.getBoundingClientRect();
      const [x, y] = [start.current.x + origin.left, start.current.y + origin.top];
      if (!dragged.current && Math.hypot(clientX - x, clientY - y) < DRAG_PIXELS) return;
      dragged.current = true;
      currentTarget.setPointerCapture(pointerId);
      const box = new DOMRect(x, y, clientX - x, clientY - y);
      const keys = new Set<string>();
      for (const tile of currentTarget.querySelectorAll<HTMLElement>('[data-key]')) {
        const { left, right, top, bottom } = tile.getBoundingClientRect();
        if (left < box.right && right > box.left && top < box.bottom && bottom > box.top)
          keys.add(tile.dataset.key!);
      }
      const [width, height] = [Math.abs(box.width), Math.abs(box.height)];
      setDrag({ box: { left: box.left - origin.left, top: box.top - origin.top, width, height }, keys });
    },
    onPointerUp() {
      if (drag) onDone?.([...drag.keys]);
      end();
    },
    onPointerCancel: end,
  };
  return { handlers: onDone ? handlers : {}, box: drag?.box, keys: drag?.keys ?? new Set() };
}
