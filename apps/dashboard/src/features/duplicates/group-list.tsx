import { CircleCheck } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { usePermission } from '@/api/role';
import { ErrorBanner } from '@/components/banner';
import { Button } from '@/components/button';
import { PageBody } from '@/components/page';
import { Empty, Failed, Loading } from '@/components/states';
import { GroupCard } from '@/features/duplicates/group-card';
import { allowsVerdict, useReview, type State } from '@/features/duplicates/groups';
import { useShortcuts, type Shortcut } from '@/lib/shortcuts';
import { useUndoTarget } from '@/shared/history/hooks';
import type { Verdict } from '@/shared/images/duplicate-decisions';

const EMPTY_MESSAGES: Record<State, [title: string, advice: string]> = {
  OPEN: ['Nothing to review', 'Scan again after you add images. Your decisions will hold.'],
  KEPT: ['No group is settled yet', 'Choose Keep under the image that you want from an open group.'],
  DISMISSED: [
    'No group is dismissed',
    'A group that you mark as not copies comes here, and stays here after a new scan.',
  ],
};
const PREFETCH_GROUP_COUNT = 5;

function clampIndex(index: number, length: number): number {
  return Math.max(0, Math.min(length - 1, index));
}

export function GroupList({ state }: { state: State }): ReactNode {
  const { list, groups, decide } = useReview(state);
  const [cursor, setCursor] = useState({ row: 0, column: 0, steered: false });
  const row = clampIndex(cursor.row, groups.length);
  const group = groups.at(row);
  const column = clampIndex(cursor.column, group?.members.length ?? 0);
  const member = group?.members.at(column);
  const element = useRef<HTMLUListElement>(null);

  useUndoTarget<string>(
    (groupId) => setCursor({ row: groups.findIndex(({ id }) => id === groupId), column: 0, steered: true }),
    Boolean(list.firstPage),
  );

  const key = member?.image.key;
  useEffect(() => {
    if (!cursor.steered) return;
    const link = element.current?.querySelector<HTMLElement>('[aria-current=true]');
    link?.closest('li[aria-label]')?.scrollIntoView({ block: 'nearest' });
    link?.focus();
  }, [key, cursor.steered]);
  const shouldLoadMore =
    list.hasMore && !list.loading && !list.error && groups.length - row <= PREFETCH_GROUP_COUNT;
  useEffect(() => {
    if (shouldLoadMore) list.loadMore();
  });

  const mayDecide = usePermission('curator');
  const move = (keys: string, label: string, row: number, column: number): Shortcut => ({
    keys,
    label,
    run: () => setCursor({ row, column, steered: true }),
  });
  const createVerdictShortcut = (keys: string, label: string, verdict: Verdict): Shortcut => ({
    keys,
    label,
    enabled: mayDecide,
    run() {
      if (!group || !member || !allowsVerdict(group, member, verdict)) return;
      decide(group, member, verdict);
      setCursor({ row, column: 0, steered: true });
    },
  });
  useShortcuts('Duplicates', [
    move('arrowdown', 'Next group', row + 1, 0),
    move('arrowup', 'Previous group', row - 1, 0),
    move('arrowright', 'Next image of the group', row, column + 1),
    move('arrowleft', 'Previous image of the group', row, column - 1),
    createVerdictShortcut('k', 'Keep this image', 'KEEP'),
    createVerdictShortcut('x', 'This image is no copy', 'DISMISS'),
    createVerdictShortcut('d', 'Dismiss the group', 'DISMISS_GROUP'),
    createVerdictShortcut('o', 'Reopen the group', 'REOPEN'),
  ]);

  if (!list.firstPage) {
    return list.error ? (
      <Failed title="Could not load the groups" error={list.error} retry={list.retry} />
    ) : (
      <Loading />
    );
  }
  if (groups.length === 0 && !list.hasMore) {
    return (
      <Empty icon={CircleCheck} title={EMPTY_MESSAGES[state][0]}>
        {EMPTY_MESSAGES[state][1]}
      </Empty>
    );
  }
  return (
    <>
      <ErrorBanner error={list.error} retry={list.retry} />
      <PageBody wide>
        <ul ref={element} aria-label="Groups" className="mx-auto w-full max-w-6xl space-y-4">
          {groups.map((rowGroup, index) => (
            <GroupCard
              key={rowGroup.id}
              group={rowGroup}
              current={rowGroup === group ? member : undefined}
              onFocus={(column) => setCursor(({ steered }) => ({ row: index, column, steered }))}
              decide={(chosen, verdict) => {
                decide(rowGroup, chosen, verdict);
                setCursor({ row: index, column: 0, steered: true });
              }}
            />
          ))}
        </ul>
        {list.hasMore && (
          <Button className="self-center" busy={list.loading} onClick={list.loadMore}>
            Show more
          </Button>
        )}
      </PageBody>
    </>
  );
}
