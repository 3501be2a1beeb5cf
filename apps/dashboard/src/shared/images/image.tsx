import { ImageOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';

/** An image, or a placeholder if it fails to load, as when its share is offline. */
export function Image({ src, alt, className }: { src: string; alt: string; className?: string }): ReactNode {
  const [broken, setBroken] = useState<string>();
  if (broken === src) {
    return (
      <span className={twMerge('grid size-full min-h-8 place-items-center text-muted', className)}>
        <ImageOff />
        <span className="sr-only">{alt}</span>
      </span>
    );
  }
  return (
    // Not draggable, or an accidental drag would count as dropping a file.
    <img
      src={src}
      alt={alt}
      decoding="async"
      draggable={false}
      onError={() => setBroken(src)}
      className={twMerge('size-full object-cover', className)}
    />
  );
}
