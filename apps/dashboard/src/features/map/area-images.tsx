import { Lasso, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { Banner } from '@/components/banner';
import { IconButton } from '@/components/button';
import { Loaded } from '@/components/states';
import { formatPlural } from '@/lib/format';
import { getCollectionHref, setParams } from '@/lib/params';
import { useShortcuts } from '@/lib/shortcuts';
import type { ImageFilter } from '@/shared/filter/filter';
import { createFullList, useGallery } from '@/shared/labelling/gallery-source';
import { LabellingGrid } from '@/shared/labelling/labelling-grid';

function closeArea(): void {
  setParams({ area: null });
}

/** The images inside the lasso, all selected at first. `filter` includes the area. */
export function AreaImages({ filter }: { filter: ImageFilter }): ReactNode {
  const collection = useCollection().name;
  const gallery = useGallery(collection, filter, null);
  useShortcuts('Map', [{ keys: 'escape', label: 'Close the selected area', run: closeArea }]);
  return (
    <section aria-label="Selected area" className="flex h-[55%] min-h-0 flex-col border-t">
      <Banner
        icon={Lasso}
        actions={<IconButton icon={X} label="Close the selected area" onClick={closeArea} />}
      >
        {gallery.data && `${formatPlural(gallery.data.count, 'image')} in this area`}
      </Banner>
      <Loaded query={gallery} what="the images">
        {(source) =>
          source.count > 0 && (
            <LabellingGrid
              label="Images in the area"
              source={source}
              fullList={createFullList(collection, filter, null)}
              isInitiallySelected
              getHref={({ key }) => getCollectionHref(collection, 'similar', { key })}
            />
          )
        }
      </Loaded>
    </section>
  );
}
