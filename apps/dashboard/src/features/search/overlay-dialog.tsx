import { useEffect, useState, type CSSProperties, type ReactNode } from 'react';
import { Button } from '@/components/button';
import { Dialog } from '@/components/dialog';
import type { Alignment, SourceMatch } from '@/features/search/source-query';

const MODES = ['Blend', 'Blink', 'Difference'] as const;
const BLINK_INTERVAL_MS = 600;
/** The example is laid out as a square of this side, which its transform then maps onto the source. */
const EXAMPLE_SIDE_PX = 1000;
/** Around the shared area, as a share of its size. */
const MARGIN = 0.08;

interface Size {
  width: number;
  height: number;
}

/** Lays the source out so that the shared area fills `stage`, and the example over that area. */
function computeLayout(
  stage: Size,
  image: Size,
  { polygon, examplePolygon, homography: h }: Alignment,
): Record<'source' | 'example', CSSProperties> {
  const [across, down] = [polygon.map(({ x }) => x), polygon.map(({ y }) => y)].map((values) => {
    const [min, max] = [Math.min(...values), Math.max(...values)];
    return { centre: (min + max) / 2, extent: (max - min) * (1 + 2 * MARGIN) };
  });
  const zoom = Math.min(
    stage.width / (across.extent * image.width),
    stage.height / (down.extent * image.height),
  );
  const [width, height] = [zoom * image.width, zoom * image.height];
  const origin = {
    left: stage.width / 2 - across.centre * width,
    top: stage.height / 2 - down.centre * height,
  };
  const getColumn = (column: number, scale: number): number[] => [
    scale * width * h[column],
    scale * height * h[column + 3],
    0,
    scale * h[column + 6],
  ];
  const matrix = [
    getColumn(0, 1 / EXAMPLE_SIDE_PX),
    getColumn(1, 1 / EXAMPLE_SIDE_PX),
    [0, 0, 1, 0],
    getColumn(2, 1),
  ];
  return {
    source: { ...origin, width, height },
    example: {
      ...origin,
      width: EXAMPLE_SIDE_PX,
      height: EXAMPLE_SIDE_PX,
      transform: `matrix3d(${matrix.join()})`,
      clipPath: `polygon(${examplePolygon.map(({ x, y }) => `${100 * x}% ${100 * y}%`).join()})`,
    },
  };
}

interface OverlayProps {
  exampleUrl: string;
  image: SourceMatch['image'];
  alignment: Alignment;
  onClose: () => void;
}

/** The example warped onto its source, to see what has changed. */
export function OverlayDialog({ exampleUrl, image, alignment, onClose }: OverlayProps): ReactNode {
  const [mode, setMode] = useState<(typeof MODES)[number]>('Blend');
  const [opacity, setOpacity] = useState(0.5);
  const [showsExample, setShowsExample] = useState(true);
  const [stageElement, setStageElement] = useState<HTMLElement | null>(null);
  const [stage, setStage] = useState<Size>();
  useEffect(() => {
    if (!stageElement) return;
    const observer = new ResizeObserver(([{ contentRect }]) => setStage(contentRect));
    observer.observe(stageElement);
    return () => observer.disconnect();
  }, [stageElement]);
  useEffect(() => {
    if (mode !== 'Blink') return;
    const timer = setInterval(() => setShowsExample((isShown) => !isShown), BLINK_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [mode]);
  const layout = stage && computeLayout(stage, image, alignment);
  const appearances = {
    Blend: { opacity },
    Blink: { opacity: showsExample ? 1 : 0 },
    Difference: { mixBlendMode: 'difference' },
  } as const;
  return (
    <Dialog title={`The example over ${image.key}`} placement="full" onClose={onClose}>
      <div
        ref={setStageElement}
        className="relative isolate min-h-0 flex-1 overflow-hidden border-y bg-canvas"
      >
        {layout && (
          <>
            <img
              src={image.previewUrl}
              alt={image.key}
              draggable={false}
              style={layout.source}
              className="absolute max-w-none"
            />
            <img
              src={exampleUrl}
              alt="The aligned example"
              draggable={false}
              style={{ ...layout.example, ...appearances[mode] }}
              className="absolute max-w-none origin-top-left"
            />
          </>
        )}
      </div>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
        <div role="group" aria-label="View" className="flex gap-1">
          {MODES.map((name) => (
            <Button
              key={name}
              variant={name === mode ? 'primary' : 'secondary'}
              aria-pressed={name === mode}
              onClick={() => setMode(name)}
            >
              {name}
            </Button>
          ))}
        </div>
        {mode === 'Blend' ? (
          <label className="flex items-center gap-2 text-muted">
            Example’s opacity
            <input
              type="range"
              min={0}
              max={1}
              step={0.05}
              value={opacity}
              onChange={(event) => setOpacity(event.target.valueAsNumber)}
              className="accent-accent"
            />
          </label>
        ) : (
          <p className="text-muted">
            {mode === 'Difference'
              ? 'Black is where the two agree.'
              : `Showing the ${showsExample ? 'example' : 'source'}`}
          </p>
        )}
      </div>
    </Dialog>
  );
}
