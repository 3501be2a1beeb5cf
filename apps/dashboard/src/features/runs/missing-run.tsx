import { FlaskConical } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { getButtonClass } from '@/components/button';
import { Empty } from '@/components/states';
import { getCollectionHref } from '@/lib/params';

export function MissingRun(): ReactNode {
  return (
    <Empty
      icon={FlaskConical}
      title="There is no such run"
      actions={
        <Link href={getCollectionHref(useCollection().name, 'runs')} className={getButtonClass()}>
          See all runs
        </Link>
      }
    >
      It may have been deleted. The list of runs can restore one that was deleted recently.
    </Empty>
  );
}
