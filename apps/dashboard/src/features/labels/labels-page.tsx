import { Plus, Tags } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { findLabel, useLabelsQuery, type Label } from '@/api/labels';
import { Button, getButtonClass } from '@/components/button';
import { Input } from '@/components/field';
import { NameDialog } from '@/components/name-dialog';
import { Page, PageBody } from '@/components/page';
import { Empty, Loaded } from '@/components/states';
import { ExportMenu } from '@/features/labels/export-menu';
import { GroupList } from '@/features/labels/group-list';
import { ImportButton } from '@/features/labels/import-dialog';
import { CountLink, LabelRow } from '@/features/labels/label-row';
import { formatCount, formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { useEdit } from '@/shared/history/edits';
import { DIGITS, useNumberKeys } from '@/shared/labelling/number-keys';

const Create = graphql(`
  mutation CreateLabel($collection: String!, $name: String!) {
    edit: createLabel(collection: $collection, name: $name) {
      id
      summary
    }
  }
`);

const SuggestedQuery = graphql(`
  query SuggestedCounts($collection: String!) {
    collection(name: $collection) {
      labels {
        id
        suggestedCount
      }
    }
  }
`);

const MAX_LISTED_LABELS = 200;
const MIN_SEARCHABLE_LABELS = 13;

export function LabelsPage(): ReactNode {
  const { name: collection, imageCount } = useCollection();
  const query = useLabelsQuery();
  const [creating, setCreating] = useState(false);
  const create = useEdit(Create, { onDone: () => setCreating(false), inlineError: true });
  const unlabelled = query.data?.collection?.unlabelledCount;
  const newLabel = (
    <Button icon={Plus} needs="curator" onClick={() => setCreating(true)}>
      New label
    </Button>
  );
  return (
    <Page
      title="Labels"
      detail={
        unlabelled !== undefined &&
        `${formatCount(imageCount - unlabelled)} of ${formatPlural(imageCount, 'image')} labelled`
      }
      actions={
        <>
          <ImportButton />
          <ExportMenu />
        </>
      }
    >
      <PageBody>
        <Loaded query={query} what="the labels">
          {({ collection: groundTruth }) => (
            <>
              {groundTruth?.labels.length ? (
                <LabelList {...groundTruth} action={newLabel} />
              ) : (
                <Empty
                  icon={Tags}
                  title="No labels yet"
                  actions={
                    <>
                      <Link href={getCollectionHref(collection)} className={getButtonClass('primary')}>
                        Open the gallery
                      </Link>
                      {newLabel}
                    </>
                  }
                >
                  Select pictures in the gallery or among results and press T, or import a label file.
                </Empty>
              )}
              <GroupList quiet={!groundTruth?.labels.length} />
            </>
          )}
        </Loaded>
      </PageBody>
      {creating && (
        <NameDialog
          title="New label"
          submitLabel="Create"
          action={create}
          onSubmit={(name) =>
            // A name that differs from a label only in letter case is refused as taken.
            create.mutate({
              collection,
              name: findLabel(query.data?.collection?.labels ?? [], name)?.name ?? name,
            })
          }
          onClose={() => setCreating(false)}
        />
      )}
    </Page>
  );
}

function LabelList({
  labels,
  unlabelledCount,
  action,
}: {
  labels: Label[];
  unlabelledCount: number;
  action: ReactNode;
}): ReactNode {
  const collection = useCollection().name;
  const { labelsByDigit, pin } = useNumberKeys();
  const [typed, setTyped] = useState('');
  const counts = useApi(SuggestedQuery, { collection }).data?.collection?.labels;
  const suggested = new Map(counts?.map(({ id, suggestedCount }) => [id, suggestedCount]));
  const found = labels.filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase()));
  const maxCount = labels.reduce(
    (maxCount, { imageCount }) => Math.max(maxCount, imageCount),
    unlabelledCount,
  );
  return (
    <section className="space-y-3">
      <div className="flex items-center gap-2">
        <h2 className="mr-auto shrink-0 font-semibold">{formatPlural(labels.length, 'label')}</h2>
        {(labels.length >= MIN_SEARCHABLE_LABELS || typed) && (
          <Input
            type="search"
            className="max-w-48"
            aria-label="Find a label"
            placeholder="Find a label"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
        {action}
      </div>
      <ul aria-label="Labels" className="divide-y rounded-xl border">
        <li className="flex py-1.5 pr-12 pl-11">
          <CountLink
            href={getCollectionHref(collection, '', { unlabelled: '1' })}
            count={unlabelledCount}
            maxCount={maxCount}
          >
            <span className="italic">Unlabelled</span>
          </CountLink>
        </li>
        {found.slice(0, MAX_LISTED_LABELS).map((label) => (
          <LabelRow
            key={label.id}
            {...{ label, labels, maxCount }}
            suggestedCount={suggested.get(label.id) ?? 0}
            digit={DIGITS[labelsByDigit.indexOf(label)]}
            onPin={(digit) => pin(label, digit)}
          />
        ))}
      </ul>
      {found.length > MAX_LISTED_LABELS && (
        <p className="text-muted">Type to find the other {formatCount(found.length - MAX_LISTED_LABELS)}.</p>
      )}
      {counts?.some(({ suggestedCount }) => suggestedCount > 0) && (
        <Link
          href={getCollectionHref(collection, '', { suggested: '1' })}
          className="inline-block text-accent-ink underline"
        >
          See the images whose labels were accepted from suggestions
        </Link>
      )}
    </section>
  );
}
