import Link from 'next/link';
import type { ReactNode } from 'react';
import { Image } from '@/shared/images/image';

/** A link with a small image, a title and a subtitle. */
export function ImageRow({
  href,
  src,
  title,
  children,
}: {
  href: string;
  src: string | undefined;
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Link
      href={href}
      prefetch={false}
      className="m-1.5 flex min-w-0 flex-1 items-center gap-3 rounded-md p-1 hover:bg-wash"
    >
      <span className="size-10 shrink-0 overflow-hidden rounded-md bg-wash">
        {src && <Image src={src} alt="" />}
      </span>
      <span className="min-w-0">
        <span className="block truncate font-medium">{title}</span>
        <span className="text-xs text-muted">{children}</span>
      </span>
    </Link>
  );
}
