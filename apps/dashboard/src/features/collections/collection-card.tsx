import { Ellipsis, Images, LoaderCircle, Pencil, Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import type { ListedCollection } from '@/api/collection-list';
import { IconButton } from '@/components/button';
import { Menu, MenuItem } from '@/components/menu';
import { formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { useDeleteCollection } from '@/shared/collections/deletion';
import { RenameDialog } from '@/shared/collections/name-dialogs';
import { Image } from '@/shared/images/image';

export function CollectionCard({ collection }: { collection: ListedCollection }): ReactNode {
  const { name, imageCount, covers, activeJobs } = collection;
  const [renaming, setRenaming] = useState(false);
  const remove = useDeleteCollection();
  return (
    <li className="relative min-w-0">
      <Link href={getCollectionHref(name)} className="group block rounded-xl outline-offset-4">
        <Mosaic urls={covers.map((cover) => cover.thumbnailUrl)} />
        <h2 className="mt-2.5 truncate pr-10 pl-0.5 text-[0.875rem] font-semibold">{name}</h2>
        <p className="flex items-center gap-1.5 pr-10 pl-0.5 whitespace-nowrap text-muted tabular-nums">
          {formatPlural(imageCount, 'image')}
          {activeJobs[0] && (
            <>
              <LoaderCircle className="ml-1 size-3.5 animate-spin text-accent-ink" />
              <span className="truncate">{activeJobs[0].title}</span>
            </>
          )}
        </p>
      </Link>
      <Menu
        trigger={
          <IconButton icon={Ellipsis} label={`Actions for ${name}`} className="absolute right-0 bottom-1" />
        }
      >
        <MenuItem icon={Pencil} needs="collection-admin" onSelect={() => setRenaming(true)}>
          Rename…
        </MenuItem>
        <MenuItem icon={Trash2} needs="collection-admin" danger onSelect={() => remove(name)}>
          Delete
        </MenuItem>
      </Menu>
      {renaming && <RenameDialog name={name} onClose={() => setRenaming(false)} />}
    </li>
  );
}

/** One large image, with two small ones beside it if there are enough. */
function Mosaic({ urls }: { urls: string[] }): ReactNode {
  const shown = urls.slice(0, urls.length < 3 ? 1 : 3);
  const first = shown.length === 1 ? 'col-span-3 row-span-2' : 'col-span-2 row-span-2';
  return (
    <div className="grid aspect-3/2 grid-cols-3 grid-rows-2 gap-0.5 overflow-hidden rounded-xl ring ring-line transition group-hover:opacity-90">
      {shown.map((url, index) => (
        <div key={index} className={`relative bg-wash ${index === 0 ? first : ''}`}>
          <Image src={url} alt="" className="absolute" />
        </div>
      ))}
      {shown.length === 0 && (
        <div className="col-span-3 row-span-2 grid place-items-center bg-wash text-muted">
          <Images className="size-6" />
        </div>
      )}
    </div>
  );
}
