import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { NO_PAGE, type Paged, usePaged } from '@/api/hooks';
import { showError } from '@/lib/toast';
import { usePerformStep } from '@/shared/history/hooks';
import { usePatchedValues } from '@/shared/history/queue';
import {
  DecideMutation,
  decisionKind,
  summariseDecision,
  type Verdict,
} from '@/shared/images/duplicate-decisions';

const GroupsQuery = graphql(`
  query DuplicateGroups($collection: String!, $state: DuplicateState!, $after: String) {
    collection(name: $collection) {
      duplicates(state: $state, first: 20, after: $after) {
        nodes {
          id
          state
          imageCount
          members(first: 24) {
            distance
            kept
            dismissed
            image {
              key
              hash
              width
              height
              byteSize
              format
              thumbnailUrl
            }
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

type GroupPage = NonNullable<ResultOf<typeof GroupsQuery>['collection']>['duplicates'];
export type Group = GroupPage['nodes'][number];
export type Member = Group['members'][number];
export type State = Group['state'];

/** The patch of a group that is in the list. That of a group that has left is null. */
interface GroupPosition {
  group: Group;
  row: number;
}

export interface Review {
  list: Paged<GroupPage>;
  groups: Group[];
  decide: (group: Group, member: Member, verdict: Verdict) => void;
}

/** The groups in one state. One that is decided leaves at once, so that the next key meets the next group. */
export function useReview(state: State): Review {
  const { id: collectionId, name: collection } = useCollection();
  const list = usePaged<GroupPage>(['DuplicateGroups', collection, state], async (after, signal) => {
    const result = await request(GroupsQuery, { collection, state, after }, signal);
    return result.collection?.duplicates ?? NO_PAGE;
  });
  const patchPrefix = `group ${collectionId} ${state} `;
  const patches = usePatchedValues<GroupPosition | null>(patchPrefix);
  const groups = list.nodes.filter(({ id }) => patches.get(id) !== null);
  for (const patch of patches.values())
    if (patch && !groups.some(({ id }) => id === patch.group.id)) groups.splice(patch.row, 0, patch.group);

  const perform = usePerformStep();
  function decide(group: Group, { image: { key } }: Member, verdict: Verdict): void {
    const remainsListed =
      verdict === 'DISMISS'
        ? group.imageCount > 2
        : state === { KEEP: 'KEPT', REOPEN: 'OPEN', DISMISS_GROUP: 'DISMISSED' }[verdict];
    const position = { group, row: groups.indexOf(group) };
    const name = patchPrefix + group.id;
    perform({
      kind: decisionKind,
      summary: summariseDecision({ key, verdict }),
      target: group.id,
      patches: { before: { [name]: position }, after: { [name]: remainsListed ? position : null } },
      send: async () =>
        (await request(DecideMutation, { collection, key, verdict, expectedState: state })).decideDuplicates,
      describe: ({ id, verdict }) => ({
        summary: summariseDecision({ key, verdict }),
        receipt: { id, key, verdict },
      }),
    }).catch(showError);
  }
  return { list, groups, decide };
}

/** The best original is what the others are copies of, so it leaves only with the whole group. */
export function allowsVerdict(group: Group, member: Member, verdict: Verdict): boolean {
  const live = group.state !== 'DISMISSED' && !member.dismissed;
  return {
    KEEP: live && !(group.state === 'KEPT' && member.kept),
    DISMISS: live && member.image.hash !== group.id,
    DISMISS_GROUP: live,
    REOPEN: group.state !== 'OPEN' || group.members.some(({ dismissed }) => dismissed),
  }[verdict];
}
