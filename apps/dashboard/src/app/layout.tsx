import { GeistMono } from 'geist/font/mono';
import { GeistSans } from 'geist/font/sans';
import type { ReactNode } from 'react';
import { Providers } from '@/shell/providers';
import './theme.css';

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    // The theme's class is set before React starts.
    <html lang="en" className={`${GeistSans.variable} ${GeistMono.variable}`} suppressHydrationWarning>
      <body>
        <noscript>The Kolmo dashboard needs JavaScript.</noscript>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
