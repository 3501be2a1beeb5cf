import { useEffect, useEffectEvent, useState } from 'react';

/** During a drag the browser does not tell a directory from a file, so 'one' may be either. */
export type DragKind = 'one' | 'many';

/** Follows files that are dragged over the window, and reports their drop. */
export function useFileDrag(onDrop: (event: DragEvent) => void): DragKind | null {
  const [dragged, setDragged] = useState<DragKind | null>(null);
  const drop = useEffectEvent(onDrop);
  useEffect(() => {
    const listening = new AbortController();
    const addListener = (
      type: 'dragenter' | 'dragover' | 'dragleave' | 'drop',
      handle: (event: DragEvent) => void,
    ): void =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes('Files')) return;
          event.preventDefault();
          handle(event);
        },
        { signal: listening.signal },
      );
    // Entering a child comes before leaving its parent, so the count is zero only outside the window.
    let depth = 0;
    addListener('dragenter', ({ dataTransfer }) => {
      depth++;
      const files = [...dataTransfer!.items].filter((item) => item.kind === 'file');
      setDragged(files.length > 1 ? 'many' : 'one');
    });
    addListener('dragover', () => {});
    addListener('dragleave', () => {
      depth = Math.max(0, depth - 1);
      if (depth === 0) setDragged(null);
    });
    addListener('drop', (event) => {
      depth = 0;
      drop(event);
      setDragged(null);
    });
    return () => listening.abort();
  }, []);
  return dragged;
}
