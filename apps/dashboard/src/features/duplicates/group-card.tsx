import { Check, RotateCcw, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { Button, IconButton } from '@/components/button';
import { FIGURE_GRID_CLASS, FileFigure } from '@/features/duplicates/file-figure';
import { allowsVerdict, type Group, type Member } from '@/features/duplicates/groups';
import { formatCount, formatDistance, formatPlural } from '@/lib/format';
import type { Verdict } from '@/shared/images/duplicate-decisions';

interface GroupCardProps {
  group: Group;
  /** The member that the keys act on, if it is in this group. */
  current?: Member;
  onFocus: (member: number) => void;
  decide: (member: Member, verdict: Verdict) => void;
}

export function GroupCard({ group, current, onFocus, decide }: GroupCardProps): ReactNode {
  const { members, imageCount } = group;
  const [first] = members;
  return (
    <li aria-label={`Group of ${first.image.key}`} className="scroll-m-6 rounded-xl border">
      <div className="flex h-11 items-center gap-1 pr-1.5 pl-3">
        <h2 className="flex-1 font-medium tabular-nums">{formatPlural(imageCount, 'image')}</h2>
        {allowsVerdict(group, first, 'REOPEN') && (
          <Button variant="ghost" needs="curator" icon={RotateCcw} onClick={() => decide(first, 'REOPEN')}>
            Reopen
          </Button>
        )}
        {allowsVerdict(group, first, 'DISMISS_GROUP') && (
          <Button variant="ghost" needs="curator" icon={X} onClick={() => decide(first, 'DISMISS_GROUP')}>
            Not copies
          </Button>
        )}
      </div>
      <ul className={`${FIGURE_GRID_CLASS} px-3 pb-3`}>
        {members.map((member, index) => (
          <li key={member.image.key} className="flex min-w-0 flex-col" onFocus={() => onFocus(index)}>
            <MemberCard {...{ group, member, decide }} current={member === current} />
          </li>
        ))}
      </ul>
      {imageCount > members.length && (
        <p className="border-t px-3 py-2 text-muted">
          And {formatCount(imageCount - members.length)} more, which the export lists.
        </p>
      )}
    </li>
  );
}

function describeMember({ id, state, members }: Group, { kept, dismissed, distance, image }: Member): string {
  if (dismissed) return 'Dismissed';
  if (kept && state === 'KEPT') return 'Kept';
  if (members.find((other) => other.image.hash === image.hash)?.image !== image) return 'Identical file';
  return image.hash === id ? 'Best original' : `Distance ${formatDistance(distance)}`;
}

function MemberCard({
  group,
  member,
  current,
  decide,
}: Pick<GroupCardProps, 'group' | 'decide'> & { member: Member; current: boolean }): ReactNode {
  const { key } = member.image;
  const chosen = member.kept && group.state === 'KEPT';
  return (
    <>
      <FileFigure
        collection={useCollection().name}
        image={member.image}
        badge={<span className={chosen ? 'text-success' : undefined}>{describeMember(group, member)}</span>}
        isCurrent={current}
        isDimmed={member.dismissed}
      />
      <div className="mt-auto flex gap-1 pt-2 empty:hidden">
        {allowsVerdict(group, member, 'KEEP') && (
          <Button
            needs="curator"
            icon={Check}
            aria-label={`Keep ${key}`}
            onClick={() => decide(member, 'KEEP')}
          >
            Keep
          </Button>
        )}
        {allowsVerdict(group, member, 'DISMISS') && group.imageCount > 2 && (
          <IconButton
            needs="curator"
            icon={X}
            label="This one is no copy"
            keys="x"
            onClick={() => decide(member, 'DISMISS')}
          />
        )}
      </div>
    </>
  );
}
