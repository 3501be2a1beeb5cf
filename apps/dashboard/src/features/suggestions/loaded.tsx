import { Tags } from 'lucide-react';
import Link from 'next/link';
import type { ComponentProps, ReactNode } from 'react';
import { hasCode } from '@/api/client';
import { useCollection } from '@/api/collection';
import { getButtonClass } from '@/components/button';
import { Empty, Loaded } from '@/components/states';
import { getCollectionHref } from '@/lib/params';

/** Like `Loaded`, for what is learned from labels: it says how to start where there are too few. */
export function SuggestionsLoaded<Data>(props: ComponentProps<typeof Loaded<Data>>): ReactNode {
  const { name } = useCollection();
  if (!hasCode(props.query.error, 'TOO_FEW_LABELS')) return <Loaded {...props} />;
  return (
    <Empty
      icon={Tags}
      title="Start with two labels"
      actions={
        <>
          <Link
            href={getCollectionHref(name, 'suggestions', { view: 'clusters' })}
            className={getButtonClass('primary')}
          >
            Name clusters
          </Link>
          <Link href={getCollectionHref(name)} className={getButtonClass()}>
            Label in the gallery
          </Link>
        </>
      }
    >
      Suggestions are learned from your labels. Give a few images of each kind a label, or name whole
      clusters.
    </Empty>
  );
}
