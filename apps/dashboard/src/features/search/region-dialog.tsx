import { useRef, useState, type KeyboardEvent, type PointerEvent, type ReactNode } from 'react';
import { Button } from '@/components/button';
import { Dialog } from '@/components/dialog';
import { clampRegion, moveRegion, type Region } from '@/shared/examples/region';
import { RegionImage } from '@/features/search/region-image';
import { takeFocus } from '@/lib/focus';
import { formatShare } from '@/lib/format';

const DEFAULT_REGION: Region = { left: 0.25, top: 0.25, width: 0.5, height: 0.5 };
const KEYBOARD_STEP = 0.025;
const ARROWS: Record<string, [x: number, y: number] | undefined> = {
  ArrowLeft: [-KEYBOARD_STEP, 0],
  ArrowRight: [KEYBOARD_STEP, 0],
  ArrowUp: [0, -KEYBOARD_STEP],
  ArrowDown: [0, KEYBOARD_STEP],
};

interface RegionDialogProps {
  url: string;
  region: Region | null;
  /** Null stands for the whole image. */
  onChoose: (region: Region | null) => void;
  onClose: () => void;
}

function getPointerPosition({ currentTarget, clientX, clientY }: PointerEvent): { x: number; y: number } {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return { x: Math.max(0, (clientX - left) / width), y: Math.max(0, (clientY - top) / height) };
}

export function RegionDialog({ url, region, onChoose, onClose }: RegionDialogProps): ReactNode {
  const [draft, setDraft] = useState(clampRegion(region ?? DEFAULT_REGION));
  const corner = useRef<{ x: number; y: number }>(null);
  const chooseRegion = (chosen: Region | null): void => {
    onClose();
    onChoose(chosen);
  };
  const resizeRegion = (event: PointerEvent): void => {
    if (!corner.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const [from, to] = [corner.current, getPointerPosition(event)];
    const size = { width: Math.abs(to.x - from.x), height: Math.abs(to.y - from.y) };
    setDraft(clampRegion({ left: Math.min(from.x, to.x), top: Math.min(from.y, to.y), ...size }));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const [x, y] = ARROWS[event.key] ?? [];
    if (event.key === 'Enter') chooseRegion(draft);
    else if (x === undefined || y === undefined) return;
    else if (event.shiftKey)
      setDraft(clampRegion({ ...draft, width: draft.width + x, height: draft.height + y }));
    else setDraft(moveRegion(draft, x, y));
    event.preventDefault();
  };
  return (
    <Dialog
      title="Search by a region"
      description="Drag over the picture. Or move the region with the arrow keys, and resize it with Shift held."
      className="max-w-3xl"
      onClose={onClose}
    >
      <div className="overflow-y-auto px-4 pt-1 pb-4">
        <RegionImage
          url={url}
          alt=""
          region={draft}
          maxHeight="50dvh"
          role="application"
          aria-label="Region"
          tabIndex={0}
          ref={takeFocus}
          className="cursor-crosshair touch-none select-none"
          onKeyDown={onKeyDown}
          onPointerDown={(event) => {
            corner.current = getPointerPosition(event);
            event.currentTarget.setPointerCapture(event.pointerId);
          }}
          onPointerMove={resizeRegion}
        />
        <p role="status" className="mt-3 text-center text-xs text-muted tabular-nums">
          {formatShare(draft.width)} wide and {formatShare(draft.height)} high, {formatShare(draft.left)} from
          the left and {formatShare(draft.top)} from the top
        </p>
      </div>
      <div className="flex justify-end gap-2 border-t px-4 py-3">
        <Button onClick={() => chooseRegion(null)}>Whole picture</Button>
        <Button variant="primary" onClick={() => chooseRegion(draft)}>
          Search this region
        </Button>
      </div>
    </Dialog>
  );
}
