import { Pencil, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { useApi } from '@/api/hooks';
import { Button } from '@/components/button';
import { Card } from '@/components/card';
import { Page, PageBody } from '@/components/page';
import { Loaded } from '@/components/states';
import { DefaultMeasureCard } from '@/features/settings/default-measure';
import { IndexKindCard } from '@/features/settings/index-kind';
import { SourcesCard } from '@/features/settings/sources';
import { TuningCard } from '@/features/settings/tuning';
import { VectorsCard } from '@/features/settings/vectors';
import { ViewCard } from '@/features/settings/view';
import { ViewQuery } from '@/features/settings/view';
import { useDeleteCollection } from '@/shared/collections/deletion';
import { RenameDialog } from '@/shared/collections/name-dialogs';
import { Activity } from '@/shared/imports/activity';

export function SettingsPage(): ReactNode {
  const { name, defaultMeasure } = useCollection();
  const [renaming, setRenaming] = useState(false);
  const query = useApi(ViewQuery, { collection: name });
  const remove = useDeleteCollection();
  return (
    <Page title="Settings">
      <Activity />
      <Loaded query={query} what="the settings">
        {({ collection }) => (
          <PageBody>
            <DefaultMeasureCard key={defaultMeasure} />
            <TuningCard />
            {collection && <ViewCard key={JSON.stringify(collection.view)} view={collection.view} />}
            <SourcesCard />
            <VectorsCard />
            <IndexKindCard />
            <Card
              title="Rename or delete"
              description="Deleting can be undone for a while, and never touches the files of an imported folder."
            >
              <div className="flex flex-wrap gap-2">
                <Button needs="collection-admin" icon={Pencil} onClick={() => setRenaming(true)}>
                  Rename…
                </Button>
                <Button needs="collection-admin" variant="danger" icon={Trash2} onClick={() => remove(name)}>
                  Delete the collection
                </Button>
              </div>
            </Card>
          </PageBody>
        )}
      </Loaded>
      {renaming && <RenameDialog name={name} onClose={() => setRenaming(false)} />}
    </Page>
  );
}
