'use client';

import type { ReactNode } from 'react';
import { Page } from '@/components/page';
import { Failed } from '@/components/states';

export default function PageError({ error, reset }: { error: Error; reset: () => void }): ReactNode {
  return (
    <Page title="Error">
      <Failed title="This page could not be shown" error={error} retry={reset} />
    </Page>
  );
}
