import type { ReactNode } from 'react';
import type { ListedCollection } from '@/api/collection-list';
import { Dialog } from '@/components/dialog';
import { formatPlural } from '@/lib/format';
import { Image } from '@/shared/images/image';

interface ChooserProps {
  collections: readonly ListedCollection[];
  onChoose: (name: string) => void;
  onClose: () => void;
}

export function CollectionChooser({ collections, onChoose, onClose }: ChooserProps): ReactNode {
  return (
    <Dialog title="Search in which collection?" onClose={onClose}>
      <div className="overflow-y-auto px-2 pb-2">
        {collections.map(({ name, imageCount, covers }) => (
          <button
            key={name}
            type="button"
            className="flex w-full items-center gap-3 rounded-lg p-2 text-left -outline-offset-2 hover:bg-wash"
            onClick={() => {
              onChoose(name);
              onClose();
            }}
          >
            {covers[0] && <Image src={covers[0].thumbnailUrl} alt="" className="size-9 rounded-md" />}
            <span className="flex-1 truncate font-medium">{name}</span>
            <span className="text-muted tabular-nums">{formatPlural(imageCount, 'image')}</span>
          </button>
        ))}
      </div>
    </Dialog>
  );
}
