import { keepPreviousData } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import { useMemo } from 'react';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { useLabelColours } from '@/api/labels';
import type { ImageFilter } from '@/shared/filter/filter';

const PointsQuery = graphql(`
  query MapPoints($collection: String!, $filter: ImageFilter, $grouping: MapGrouping) {
    collection(name: $collection) {
      map {
        layoutId
        points(filter: $filter, grouping: $grouping) {
          coordinates
          groupNumbers
          groups {
            value
            count
          }
        }
      }
    }
  }
`);

type ImageMap = NonNullable<NonNullable<ResultOf<typeof PointsQuery>['collection']>['map']>;
export type Grouping = ReturnType<typeof graphql.scalar<'MapGrouping'>>;

export const GROUPING_NAMES = { LABEL: 'Label', SUGGESTION: 'Suggested label', ISSUE: 'Issue' };
/** In the URL, it goes before the name of a metadata field. */
export const FIELD_PREFIX = 'meta:';

export const UNGROUPED_COLOUR = '#92929c';
const PALETTE = [
  '#3b82f6',
  '#f97316',
  '#16a34a',
  '#dc2626',
  '#a855f7',
  '#0d9488',
  '#db2777',
  '#ca8a04',
  '#65a30d',
  '#92400e',
];
const POLL_INTERVAL_MS = 2000;

export interface ColouredPoints {
  layoutId: number;
  count: number;
  /** x and y of each point. */
  coordinates: Float32Array;
  /** Red, green, blue and alpha of each point. */
  colours: Uint8Array;
  groups: { value: string; count: number; colour: string }[];
  /** The number of points that are in no group. */
  ungroupedCount: number;
}

/** The colouring in the URL. */
export function useGrouping(): Grouping {
  const name = useSearchParams().get('colour') ?? '';
  if (name.startsWith(FIELD_PREFIX)) return { by: 'METADATA', path: [name.slice(FIELD_PREFIX.length)] };
  return { by: Object.hasOwn(GROUPING_NAMES, name) ? (name as Grouping['by']) : 'LABEL' };
}

function colourPoints(
  { layoutId, points }: ImageMap,
  labelColours?: ReadonlyMap<string, string>,
): ColouredPoints {
  const groups = points.groups.map((group, index) => ({
    ...group,
    colour: labelColours?.get(group.value) ?? PALETTE[index % PALETTE.length],
  }));
  const palette = [UNGROUPED_COLOUR, ...groups.map(({ colour }) => colour)].map(
    (colour) => `${colour.slice(1)}ff`,
  );
  const packedPalette = new Uint32Array(Uint8Array.fromHex(palette.join('')).buffer);
  const groupNumbers = new Uint16Array(Uint8Array.fromBase64(points.groupNumbers).buffer);
  const pairs = new BigUint64Array(Uint8Array.fromBase64(points.coordinates).buffer);
  // Later points cover earlier ones, so a rare group stays visible.
  const order = Uint32Array.from(groupNumbers.keys()).sort((a, b) => groupNumbers[a] - groupNumbers[b]);
  return {
    layoutId,
    groups,
    count: order.length,
    ungroupedCount: groupNumbers.filter((number) => number === 0).length,
    coordinates: new Float32Array(BigUint64Array.from(order, (index) => pairs[index]).buffer),
    colours: new Uint8Array(order.map((index) => packedPalette[groupNumbers[index]]).buffer),
  };
}

interface PointsResult {
  /** Undefined while they load, and while a job lays out the map. */
  data: ColouredPoints | undefined;
  error: Error | null;
  refetch: () => unknown;
}

export function usePoints(filter: ImageFilter | null, grouping: Grouping): PointsResult {
  const { data, error, refetch } = useApi(
    PointsQuery,
    { collection: useCollection().name, filter, grouping },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => state.data?.collection?.map === null && POLL_INTERVAL_MS,
    },
  );
  const map = data?.collection?.map;
  const labelColours = useLabelColours();
  const isByLabel = grouping.by === 'LABEL' || grouping.by === 'SUGGESTION';
  const points = useMemo(
    () => (map ? colourPoints(map, isByLabel ? labelColours : undefined) : undefined),
    [map, isByLabel, labelColours],
  );
  return { data: points, error, refetch };
}
