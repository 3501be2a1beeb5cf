import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { STEADY } from '@/api/cache';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { Button } from '@/components/button';
import { Card } from '@/components/card';
import { TextField } from '@/components/field';
import { Loaded } from '@/components/states';
import { formatDistance } from '@/lib/format';
import { getCollectionHref, setParams } from '@/lib/params';
import { useDetails } from '@/shared/images/details';
import { Image } from '@/shared/images/image';

const DistancesQuery = graphql(`
  query PairDistances($collection: String!, $from: String!, $to: String!) {
    distances(collection: $collection, from: $from, to: $to) {
      measure
      distance
      error {
        message
      }
    }
  }
`);

export function DistancesCard({ from, to }: { from: string; to: string | null }): ReactNode {
  const [draft, setDraft] = useState(to ?? '');
  return (
    <Card
      title="Distance under every measure"
      description="Choose a neighbour, or give the key of any image. Each measure has a scale of its own."
      onSubmit={() => setParams({ other: draft })}
    >
      <div className="flex items-end gap-2">
        <TextField
          label="Key of the other image"
          className="flex-1"
          value={draft}
          onChange={({ target }) => setDraft(target.value)}
        />
        <Button type="submit">Compare</Button>
      </div>
      {to && <Distances from={from} to={to} />}
    </Card>
  );
}

function Distances({ from, to }: { from: string; to: string }): ReactNode {
  const { name: collection } = useCollection();
  const other = useDetails(to);
  return (
    <Loaded query={useApi(DistancesQuery, { collection, from, to }, { meta: STEADY })} what="the distances">
      {({ distances }) => (
        <div className="grid items-start gap-4 sm:grid-cols-[minmax(0,1fr)_minmax(0,2fr)]">
          <Link href={getCollectionHref(collection, 'image', { key: to })} className="space-y-1.5 rounded-md">
            {other && (
              <Image src={other.previewUrl} alt="" className="max-h-64 rounded-md bg-wash object-contain" />
            )}
            <span className="block wrap-anywhere text-accent-ink">Open {to}</span>
          </Link>
          <table className="w-full text-left">
            <thead className="text-xs text-muted">
              <tr>
                <th className="w-24 pb-1 font-medium">Measure</th>
                <th className="pb-1 font-medium">Distance</th>
              </tr>
            </thead>
            <tbody>
              {distances.map(({ measure, distance, error }) => (
                <tr key={measure} className="border-t align-baseline">
                  <th scope="row" className="py-1 font-medium">
                    <Link
                      href={getCollectionHref(collection, 'similar', { key: from, measure })}
                      prefetch={false}
                      className="block rounded py-0.5 hover:underline"
                    >
                      {measure}
                    </Link>
                  </th>
                  <td className={error ? 'wrap-anywhere text-muted' : 'tabular-nums'}>
                    {distance === null ? error?.message : formatDistance(distance)}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Loaded>
  );
}
