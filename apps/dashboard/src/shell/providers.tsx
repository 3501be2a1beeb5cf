'use client';

import { QueryClientProvider } from '@tanstack/react-query';
import { ThemeProvider } from 'next-themes';
import { Tooltip } from 'radix-ui';
import { Suspense, type CSSProperties, type ReactNode } from 'react';
import { Toaster } from 'sonner';
import { cache } from '@/api/cache';
import { Gate } from '@/shell/gate';
import { Shell } from '@/shell/shell';

const TOAST_STYLE = {
  '--normal-bg': 'var(--color-raised)',
  '--normal-text': 'var(--color-ink)',
  '--normal-border': 'var(--color-edge)',
  fontFamily: 'inherit',
  pointerEvents: 'auto',
} as CSSProperties;

export function Providers({ children }: { children: ReactNode }): ReactNode {
  return (
    <ThemeProvider attribute="class" storageKey="kolmo.theme" disableTransitionOnChange>
      <QueryClientProvider client={cache}>
        <Tooltip.Provider delayDuration={500} disableHoverableContent>
          <Gate>
            <Suspense>
              <Shell>{children}</Shell>
            </Suspense>
          </Gate>
          <Toaster position="bottom-center" style={TOAST_STYLE} />
        </Tooltip.Provider>
      </QueryClientProvider>
    </ThemeProvider>
  );
}
