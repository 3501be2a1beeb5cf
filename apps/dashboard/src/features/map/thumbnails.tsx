import { keepPreviousData } from '@tanstack/react-query';
import Link from 'next/link';
import { memo, useMemo, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import {
  getMinCellPixels,
  getViewportCorners,
  THUMBNAIL_FRACTION,
  type Point,
  type Projection,
} from '@/features/map/geometry';
import type { ColouredPoints } from '@/features/map/points';
import { getCollectionHref } from '@/lib/params';
import type { ImageFilter } from '@/shared/filter/filter';
import { Image } from '@/shared/images/image';

const SamplesQuery = graphql(`
  query MapSamples(
    $collection: String!
    $filter: ImageFilter
    $cellSize: Float!
    $column: Int!
    $row: Int!
    $columnCount: Int!
    $rowCount: Int!
  ) {
    collection(name: $collection) {
      map {
        samples(
          filter: $filter
          cellSize: $cellSize
          column: $column
          row: $row
          columnCount: $columnCount
          rowCount: $rowCount
        ) {
          x
          y
          image {
            key
            thumbnailUrl
          }
        }
      }
    }
  }
`);

/** Thumbnails show from this zoom on, and earlier if no more than this many points are in view. */
const THUMBNAILS = { minZoom: 8, maxPointCount: 400 };

export interface Marker extends Point {
  image: { key: string; thumbnailUrl: string };
  /** A CSS colour for its border. */
  colour?: string;
  badge?: string;
}

export function showsThumbnails(
  { coordinates }: ColouredPoints,
  projection: Projection,
  zoom: number,
): boolean {
  if (zoom >= THUMBNAILS.minZoom) return true;
  const [min, , max] = getViewportCorners(projection);
  let count = 0;
  for (let offset = 0; offset < coordinates.length && count <= THUMBNAILS.maxPointCount; offset += 2) {
    const [x, y] = [coordinates[offset], coordinates[offset + 1]];
    if (x >= min.x && x <= max.x && y >= min.y && y <= max.y) count++;
  }
  return count <= THUMBNAILS.maxPointCount;
}

/** The grid is fixed to the map and its cells halve with the zoom, so that panning keeps the same thumbnails. */
function getCellRange(
  projection: Projection,
): Record<'cellSize' | 'column' | 'row' | 'columnCount' | 'rowCount', number> {
  const cellSize = Math.min(1, 2 ** Math.ceil(Math.log2(getMinCellPixels(projection) / projection.scale)));
  const toIndex = (value: number): number => Math.floor(Math.min(1, Math.max(0, value)) / cellSize);
  const [min, , max] = getViewportCorners(projection);
  const [column, row] = [toIndex(min.x), toIndex(min.y)];
  return {
    cellSize,
    column,
    row,
    columnCount: toIndex(max.x) - column + 1,
    rowCount: toIndex(max.y) - row + 1,
  };
}

/** Gives each sample the colour of the point at its coordinates. */
function colourSamples(
  samples: readonly Marker[],
  { coordinates, colours, count }: ColouredPoints,
): Marker[] {
  const markers = samples.map((sample): Marker => ({ ...sample }));
  const markersByX = Map.groupBy(markers, ({ x }) => Math.fround(x));
  for (let index = 0; index < count && markers.length > 0; index++) {
    const marker = markersByX
      .get(coordinates[2 * index])
      ?.find(({ y }) => Math.fround(y) === coordinates[2 * index + 1]);
    if (marker) marker.colour = `#${colours.subarray(4 * index, 4 * index + 3).toHex()}`;
  }
  return markers;
}

/** One image for each cell of the viewport, and the pixels of a thumbnail that fits a cell. */
export function useSamples(
  points: ColouredPoints,
  projection: Projection,
  filter: ImageFilter | null,
  enabled: boolean,
): { samples: Marker[]; side: number } {
  const range = getCellRange(projection);
  const { data } = useApi(
    SamplesQuery,
    { collection: useCollection().name, filter, ...range },
    { enabled, placeholderData: keepPreviousData },
  );
  const samples = enabled ? data?.collection?.map?.samples : undefined;
  return {
    samples: useMemo(() => colourSamples(samples ?? [], points), [samples, points]),
    side: Math.round(THUMBNAIL_FRACTION * range.cellSize * projection.scale),
  };
}

interface MarkerListProps {
  label: string;
  markers: readonly Marker[];
  scale: number;
  /** In pixels. */
  side: number;
}

/** Thumbnails relative to the map's origin, so that panning moves their parent and renders none of them again. */
export const MarkerList = memo(function MarkerList({
  label,
  markers,
  scale,
  side,
}: MarkerListProps): ReactNode {
  const collection = useCollection().name;
  if (markers.length === 0) return null;
  return (
    <ul aria-label={label}>
      {markers.map(({ x, y, image: { key, thumbnailUrl }, colour, badge }, index) => (
        <li
          key={key}
          className="absolute focus-within:z-1000! hover:z-1000!"
          style={{
            left: x * scale - side / 2,
            top: y * scale - side / 2,
            width: side,
            height: side,
            zIndex: markers.length - index,
          }}
        >
          <Link
            href={getCollectionHref(collection, 'similar', { key })}
            prefetch={false}
            draggable={false}
            title={key}
            className="block size-full overflow-hidden rounded-md border-2 bg-raised hover:scale-150"
            style={{ borderColor: colour }}
          >
            <Image src={thumbnailUrl} alt={key} />
            {badge && (
              <span className="absolute top-0 left-0 rounded-br bg-accent px-1 text-xs whitespace-nowrap text-white">
                {badge}
              </span>
            )}
          </Link>
        </li>
      ))}
    </ul>
  );
});
