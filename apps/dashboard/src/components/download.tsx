import type { ComponentProps, ReactNode } from 'react';
import { cache, VIEWER_KEY } from '@/api/cache';
import { hasCode } from '@/api/client';
import { fetchFile } from '@/api/files';
import { showError } from '@/lib/toast';

/**
 * Saves one of the server's files, or shows why it cannot be had. A page never sees the status of a link's download,
 * so a first request is aborted after its headers. The browser then streams the file to the disk.
 */
export async function downloadFile(url: string): Promise<void> {
  try {
    await (await fetchFile(url)).body?.cancel();
    Object.assign(document.createElement('a'), { href: url, download: '' }).click();
  } catch (error) {
    const isSignedOut = hasCode(error, 'UNAUTHENTICATED');
    if (isSignedOut) cache.setQueryData(VIEWER_KEY, null);
    const cause = isSignedOut ? 'Your session has ended, or its key was revoked.' : (error as Error).message;
    showError(`The download failed. ${cause}`);
  }
}

export function DownloadLink({ href, ...link }: ComponentProps<'a'> & { href: string }): ReactNode {
  return (
    <a
      download
      href={href}
      onClick={(event) => {
        event.preventDefault();
        if (event.detail <= 1) void downloadFile(href);
      }}
      {...link}
    />
  );
}
