'use client';

import { Compass } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { getButtonClass } from '@/components/button';
import { Page } from '@/components/page';
import { Empty } from '@/components/states';

export default function NotFound(): ReactNode {
  return (
    <Page title="Not found">
      <Empty
        icon={Compass}
        title="There is no such page"
        actions={
          <Link href="/" className={getButtonClass()}>
            See the collections
          </Link>
        }
      >
        Check the address, or start from the collections.
      </Empty>
    </Page>
  );
}
