import { CircleAlert, CircleCheck, TriangleAlert, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { Banner } from '@/components/banner';
import { Button, IconButton } from '@/components/button';
import { Progress } from '@/components/progress';
import { formatPlural } from '@/lib/format';
import { useStore } from '@/lib/store';
import { dismissUpload, uploads, type Upload } from '@/shared/imports/uploads';
import { describeCounts } from '@/shared/jobs/counts';
import { FileReportList, ReportButton, type FileReport } from '@/shared/jobs/file-report';

const REPORT_PAGE = 100;

export function useUploads(): Upload[] {
  const { name } = useCollection();
  return useStore(uploads).filter((upload) => upload.collection === name);
}

export function UploadBanners(): ReactNode {
  return useUploads().map((upload) =>
    upload.running ? (
      <Banner
        key={upload.id}
        actions={
          <Button variant="ghost" onClick={upload.cancel}>
            Cancel
          </Button>
        }
      >
        <Progress
          title={`Uploading ${formatPlural(upload.total, 'file')}`}
          done={upload.done}
          total={upload.total}
        />
      </Banner>
    ) : (
      <Outcome key={upload.id} upload={upload} />
    ),
  );
}

function PagedReportList({ title, files }: { title: string; files: readonly FileReport[] }): ReactNode {
  const [listedCount, setListedCount] = useState(REPORT_PAGE);
  if (files.length === 0) return null;
  return (
    <FileReportList
      title={title}
      total={files.length}
      files={files.slice(0, listedCount)}
      onMore={() => setListedCount(listedCount + REPORT_PAGE)}
    />
  );
}

function Outcome({ upload }: { upload: Upload }): ReactNode {
  const { id, done, total, counts, skipped, renamed, error, resume } = upload;
  const clean = done === total && skipped.length === 0;
  const sentences = [
    describeCounts({ ...counts, renamed: renamed.length, skipped: skipped.length }),
    done < total && `Stopped with ${formatPlural(total - done, 'file')} left.`,
    error?.message,
  ];
  return (
    <Banner
      icon={error ? CircleAlert : clean ? CircleCheck : TriangleAlert}
      tone={error ? 'danger' : clean ? 'success' : 'warning'}
      actions={
        <>
          {skipped.length + renamed.length > 0 && (
            <ReportButton
              label={skipped.length > 0 ? 'See why' : 'See which'}
              title={`Upload of ${formatPlural(total, 'file')}`}
            >
              <PagedReportList title="Skipped" files={skipped} />
              <PagedReportList title="Numbered" files={renamed} />
            </ReportButton>
          )}
          {done < total && <Button onClick={resume}>Resume</Button>}
          <IconButton icon={X} label="Dismiss" onClick={() => dismissUpload(id)} />
        </>
      }
    >
      <p role="status">{sentences.filter(Boolean).join(' ')}</p>
    </Banner>
  );
}
