import { Download, Ellipsis, FileText, GitCompareArrows, Pencil, Repeat, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useAction } from '@/api/hooks';
import { Button, IconButton } from '@/components/button';
import { downloadFile } from '@/components/download';
import { Menu, MenuItem, MenuSeparator } from '@/components/menu';
import { NameDialog } from '@/components/name-dialog';
import { useDeleteRun } from '@/features/runs/deletion';
import { sortByMap, type ListedRun, type Run } from '@/features/runs/run';
import { getCollectionHref, getRunHref } from '@/lib/params';
import { useSetDefaultMeasure } from '@/shared/measures/default-measure';

const RepeatRun = graphql(`
  mutation RepeatRun($id: ID!) {
    repeatRun(id: $id) {
      id
    }
  }
`);
const RenameRun = graphql(`
  mutation RenameRun($id: ID!, $name: String!) {
    renameRun(id: $id, name: $name) {
      id
    }
  }
`);

/** Opens the comparison with a run's best measure on one side. */
export function getCompareHref(
  collection: string,
  { id, results }: Pick<ListedRun, 'id' | 'results'>,
): string {
  const [best, second] = sortByMap(results);
  return getCollectionHref(collection, 'runs/compare', {
    runA: id,
    a: best?.measure,
    ...(second && { runB: id, b: second.measure }),
  });
}

export function RunMenu({ run, onDeleted }: { run: ListedRun; onDeleted?: () => void }): ReactNode {
  const { id, name } = run;
  const collection = useCollection().name;
  const router = useRouter();
  const [renaming, setRenaming] = useState(false);
  const rename = useAction(RenameRun, { inlineError: true, onDone: () => setRenaming(false) });
  const repeat = useAction(RepeatRun, {
    onDone: ({ repeatRun }) => router.push(getRunHref(collection, repeatRun.id)),
  });
  const deleteRun = useDeleteRun(run, onDeleted);
  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for run ${id}`} />}>
        <MenuItem
          icon={GitCompareArrows}
          disabled={run.results.length === 0}
          onSelect={() => router.push(getCompareHref(collection, run))}
        >
          Compare
        </MenuItem>
        <MenuItem needs="curator" icon={Repeat} onSelect={() => repeat.mutate({ id })}>
          Repeat on today’s labels
        </MenuItem>
        <MenuItem needs="curator" icon={Pencil} onSelect={() => setRenaming(true)}>
          Rename
        </MenuItem>
        <MenuSeparator />
        <MenuItem needs="curator" icon={Trash2} danger onSelect={deleteRun}>
          Delete
        </MenuItem>
      </Menu>
      {renaming && (
        <NameDialog
          title="Rename the run"
          initial={name}
          submitLabel="Rename"
          action={rename}
          onSubmit={(name) => rename.mutate({ id, name })}
          onClose={() => setRenaming(false)}
        />
      )}
    </>
  );
}

export function ReportMenu({ reports }: Pick<Run, 'reports'>): ReactNode {
  return (
    <Menu trigger={<IconButton icon={Download} label="Download a report" disabled={reports.length === 0} />}>
      {reports.map(({ name, url }) => (
        <MenuItem key={url} icon={FileText} onSelect={() => void downloadFile(url)}>
          {name}
        </MenuItem>
      ))}
    </Menu>
  );
}

/** Makes a measure the collection's default, or says that it is. */
export function AdoptButton({ measure, winner }: { measure: string; winner?: boolean }): ReactNode {
  const { name: collection, defaultMeasure } = useCollection();
  const adopt = useSetDefaultMeasure(false);
  if (measure === defaultMeasure)
    return (
      <span className="inline-flex h-8 items-center px-3 text-muted">
        {winner ? 'It is the default' : 'Default'}
      </span>
    );
  return (
    <Button
      needs="curator"
      variant={winner ? 'primary' : 'ghost'}
      aria-label={winner ? undefined : `Use ${measure}`}
      busy={adopt.isPending}
      onClick={() => adopt.mutate({ collection, measure })}
    >
      {winner ? 'Use this measure' : 'Use'}
    </Button>
  );
}
