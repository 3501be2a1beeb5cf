import { useEffect } from 'react';

/** Names the browser's tab and its history entry, most particular part first. */
export function useTitle(...parts: (string | undefined)[]): void {
  const title = [...parts, 'Kolmo'].filter(Boolean).join(' · ');
  useEffect(() => {
    document.title = title;
  }, [title]);
}
