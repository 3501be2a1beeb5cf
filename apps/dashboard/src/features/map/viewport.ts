import { select } from 'd3-selection';
import { zoom as createZoom, zoomIdentity, type D3ZoomEvent, type ZoomTransform } from 'd3-zoom';
import { useSearchParams } from 'next/navigation';
import { useEffect, useEffectEvent, useState } from 'react';
import {
  createProjection,
  formatView,
  getBaseScale,
  parseView,
  toMapPoint,
  WHOLE_MAP,
  ZOOM_RANGE,
  type MapView,
  type Size,
} from '@/features/map/geometry';
import { setParams } from '@/lib/params';

/** Browsers limit how often a page may replace its URL. */
const SETTLE_DELAY_MS = 200;

/** For each view that a gesture made, the size of the viewport at that time. */
const gestureSizes = new WeakMap<MapView, Size>();

export interface Viewport {
  /** Undefined until the element is measured. */
  size?: Size;
  view: MapView;
  /** `view`, once it has stopped changing. The URL holds it. */
  settledView: MapView;
  setView: (view: MapView) => void;
}

/** Pans and zooms with the pointer, the wheel and two fingers. While `isLassoing` or Shift is held, only the wheel acts. */
export function useViewport(element: HTMLElement | null, isLassoing: boolean): Viewport {
  const viewParam = useSearchParams().get('view');
  const [view, setView] = useState(() => parseView(viewParam));
  const [settledView, setSettledView] = useState(view);
  const [size, setSize] = useState<Size>();

  useEffect(() => {
    const timer = setTimeout(() => {
      setSettledView(view);
      const param = view === WHOLE_MAP ? null : formatView(view);
      const { pathname, search } = location;
      if (pathname.endsWith('/map/') && param !== new URLSearchParams(search).get('view'))
        setParams({ view: param }, { replace: true });
    }, SETTLE_DELAY_MS);
    return () => clearTimeout(timer);
  }, [view]);

  useEffect(() => {
    const readView = (): void => setView(parseView(new URLSearchParams(location.search).get('view')));
    addEventListener('popstate', readView);
    return () => removeEventListener('popstate', readView);
  }, []);

  useEffect(() => {
    if (!element) return;
    const observer = new ResizeObserver(() =>
      setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [element]);

  const acceptsGesture = useEffectEvent(
    (event: MouseEvent): boolean =>
      !event.button && (event.type === 'wheel' || !(isLassoing || event.shiftKey)),
  );
  const applyTransform = useEffectEvent(({ x, y, k }: ZoomTransform): void => {
    if (!size) return;
    const projection = { ...size, left: x, top: y, scale: k * getBaseScale(size) };
    const next = { ...toMapPoint(projection, { x: size.width / 2, y: size.height / 2 }), zoom: k };
    gestureSizes.set(next, size);
    setView(next);
  });
  useEffect(() => {
    if (!element) return;
    const behaviour = createZoom<HTMLElement, unknown>()
      .scaleExtent(ZOOM_RANGE)
      .clickDistance(4)
      .filter((event: MouseEvent) => acceptsGesture(event))
      .on('zoom', ({ transform, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>) => {
        if (sourceEvent) applyTransform(transform);
      });
    const selection = select(element).call(behaviour).on('dblclick.zoom', null);
    return () => void selection.on('.zoom', null);
  }, [element]);

  // d3 stores a transform on the element, which must follow the keys, the URL and the size too.
  useEffect(() => {
    if (!element || !size || gestureSizes.get(view) === size) return;
    const { left, top } = createProjection(view, size);
    createZoom<HTMLElement, unknown>().transform(
      select(element),
      zoomIdentity.translate(left, top).scale(view.zoom),
    );
  }, [element, size, view]);

  return { size, view, settledView, setView };
}
