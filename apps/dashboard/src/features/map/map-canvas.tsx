import { Lasso, Maximize, SquareDashed, ZoomIn, ZoomOut } from 'lucide-react';
import { useMemo, useState, type PointerEvent, type ReactNode } from 'react';
import { IconButton } from '@/components/button';
import {
  createProjection,
  getViewportCorners,
  toMapPoint,
  WHOLE_MAP,
  ZOOM_RANGE,
  type Point,
  type Projection,
  type Size,
} from '@/features/map/geometry';
import { PointLayer } from '@/features/map/point-layer';
import type { ColouredPoints } from '@/features/map/points';
import { MarkerList, showsThumbnails, useSamples, type Marker } from '@/features/map/thumbnails';
import { useViewport, type Viewport } from '@/features/map/viewport';
import { useShortcuts } from '@/lib/shortcuts';
import type { ImageFilter } from '@/shared/filter/filter';

const PAN_PIXELS = 80;
const PAN_STEPS: Record<string, Point> = {
  arrowleft: { x: -1, y: 0 },
  arrowright: { x: 1, y: 0 },
  arrowup: { x: 0, y: -1 },
  arrowdown: { x: 0, y: 1 },
};
const MIN_MATCH_PIXELS = 40;

interface MapCanvasProps {
  points: ColouredPoints;
  filter: ImageFilter | null;
  /** A search's results, which take the place of the other thumbnails. */
  matches: readonly Marker[];
  selectedPolygon?: readonly Point[];
  onSelect: (polygon: Point[]) => void;
}

function PolygonOutline({
  polygon,
  projection,
}: {
  polygon: readonly Point[];
  projection: Projection;
}): ReactNode {
  const { left, top, scale } = projection;
  return (
    <svg aria-hidden className="pointer-events-none absolute inset-0 size-full">
      <polygon
        points={polygon.map(({ x, y }) => `${left + scale * x},${top + scale * y}`).join(' ')}
        className="fill-accent/10 stroke-accent-ink stroke-2"
        strokeLinejoin="round"
      />
    </svg>
  );
}

function MapLayers({
  points,
  filter,
  matches,
  projection,
  settledView,
  size,
}: Pick<MapCanvasProps, 'points' | 'filter' | 'matches'> &
  Pick<Viewport, 'settledView'> & { projection: Projection; size: Size }): ReactNode {
  const settledProjection = useMemo(() => createProjection(settledView, size), [settledView, size]);
  const isZoomedIn = useMemo(
    () => showsThumbnails(points, settledProjection, settledView.zoom),
    [points, settledProjection, settledView],
  );
  const hasMatches = matches.length > 0;
  const { samples, side } = useSamples(points, settledProjection, filter, isZoomedIn && !hasMatches);
  const { left, top, scale } = projection;
  return (
    <>
      <PointLayer
        points={points}
        projection={projection}
        settledProjection={settledProjection}
        isDimmed={hasMatches}
      />
      <div className="absolute" style={{ transform: `translate(${left}px, ${top}px)` }}>
        <MarkerList label="Thumbnails" markers={samples} scale={scale} side={side} />
        <MarkerList
          label="Matches"
          markers={matches}
          scale={scale}
          side={isZoomedIn ? side : MIN_MATCH_PIXELS}
        />
      </div>
    </>
  );
}

export function MapCanvas({ selectedPolygon, onSelect, ...layers }: MapCanvasProps): ReactNode {
  const [element, setElement] = useState<HTMLDivElement | null>(null);
  const [isLassoing, setIsLassoing] = useState(false);
  const [lasso, setLasso] = useState<Point[]>();
  const { size, view, settledView, setView } = useViewport(element, isLassoing);
  const projection = useMemo(() => size && createProjection(view, size), [view, size]);

  const extendLasso = ({ clientX, clientY, currentTarget }: PointerEvent): void => {
    const { left, top } = currentTarget.getBoundingClientRect();
    const vertex = toMapPoint(projection!, { x: clientX - left, y: clientY - top });
    setLasso((previous = []) => [...previous, vertex]);
  };
  const startLasso = (event: PointerEvent): void => {
    if (!projection || event.button !== 0 || !(isLassoing || event.shiftKey)) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    extendLasso(event);
  };
  const finishLasso = (): void => {
    setLasso(undefined);
    if (!lasso || lasso.length < 3) return;
    setIsLassoing(false);
    onSelect(lasso);
  };
  const zoomBy = (factor: number): void =>
    setView({ ...view, zoom: Math.min(ZOOM_RANGE[1], Math.max(ZOOM_RANGE[0], view.zoom * factor)) });
  const pan = (keys: string): void => {
    const step = PAN_PIXELS / (projection?.scale ?? Infinity);
    setView({ ...view, x: view.x + step * PAN_STEPS[keys].x, y: view.y + step * PAN_STEPS[keys].y });
  };
  const toggleLasso = (): void => setIsLassoing(!isLassoing);
  const selectViewport = (): void => projection && onSelect(getViewportCorners(projection));
  useShortcuts('Map', [
    { keys: Object.keys(PAN_STEPS), label: 'Pan', run: pan },
    { keys: ['+', '='], label: 'Zoom in', run: () => zoomBy(2) },
    { keys: '-', label: 'Zoom out', run: () => zoomBy(0.5) },
    { keys: '0', label: 'Show the whole map', run: () => setView(WHOLE_MAP) },
    { keys: 'l', label: 'Lasso, or drag with Shift', run: toggleLasso },
    { keys: 'v', label: 'Select what is in view', run: selectViewport },
  ]);

  const polygon = lasso ?? selectedPolygon;
  return (
    <div className="relative isolate min-h-40 flex-1">
      <div
        ref={setElement}
        role="group"
        aria-label="Map"
        className={`absolute inset-0 isolate touch-none overflow-clip select-none ${isLassoing ? 'cursor-crosshair' : 'cursor-grab'}`}
        onPointerDown={startLasso}
        onPointerMove={lasso && extendLasso}
        onPointerUp={finishLasso}
        onPointerCancel={() => setLasso(undefined)}
      >
        {size && projection && <MapLayers {...layers} {...{ projection, settledView, size }} />}
        {projection && polygon && <PolygonOutline polygon={polygon} projection={projection} />}
      </div>
      <div className="absolute right-3 bottom-3 flex gap-0.5 rounded-lg border bg-raised p-0.5 shadow-xs">
        <IconButton icon={Lasso} label="Lasso" keys="l" aria-pressed={isLassoing} onClick={toggleLasso} />
        <IconButton icon={SquareDashed} label="Select what is in view" keys="v" onClick={selectViewport} />
        <IconButton icon={ZoomOut} label="Zoom out" keys="-" repeatable onClick={() => zoomBy(0.5)} />
        <IconButton icon={ZoomIn} label="Zoom in" keys="=" repeatable onClick={() => zoomBy(2)} />
        <IconButton icon={Maximize} label="Show the whole map" keys="0" onClick={() => setView(WHOLE_MAP)} />
      </div>
    </div>
  );
}
