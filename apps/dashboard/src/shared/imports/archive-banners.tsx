import { CircleAlert, FileArchive, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { Banner } from '@/components/banner';
import { Button, IconButton } from '@/components/button';
import { formatBytes } from '@/lib/format';
import { useStore } from '@/lib/store';
import { archiveUploads, uploadArchive } from '@/shared/imports/archives';

export function ArchiveBanners(): ReactNode {
  const { name } = useCollection();
  return useStore(archiveUploads)
    .filter(({ collection }) => collection === name)
    .map(({ id, file, options, error, dismiss }) =>
      error ? (
        <Banner
          key={id}
          icon={CircleAlert}
          tone="danger"
          actions={
            <>
              <Button
                onClick={() => {
                  dismiss();
                  void uploadArchive(name, file, options);
                }}
              >
                Retry
              </Button>
              <IconButton icon={X} label="Dismiss" onClick={dismiss} />
            </>
          }
        >
          <p role="status">{`“${file.name}” was not added. ${error.message}`}</p>
        </Banner>
      ) : (
        <Banner
          key={id}
          icon={FileArchive}
          actions={
            <Button variant="ghost" onClick={dismiss}>
              Cancel
            </Button>
          }
        >
          <p role="status">{`Sending “${file.name}” (${formatBytes(file.size)})…`}</p>
        </Banner>
      ),
    );
}
