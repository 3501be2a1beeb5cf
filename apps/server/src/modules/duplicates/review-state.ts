/** Replays users' decisions on a group, whose members a later scan may have changed. */
import type { Duplicate, DuplicateDecision, DuplicateState } from '../../generated/prisma/client.js';

export type ReviewState = Pick<Duplicate, 'hash' | 'state' | 'keptImageId'>;
export type Decision = Pick<DuplicateDecision, 'verdict' | 'hashes' | 'hash' | 'imageId'>;

/**
 * Replays decisions, the oldest first, on a group's contents, the keeper first. Of contents that were declared
 * different only the best stays in the group. A member that no decision has seen opens the group again.
 */
export function replayDecisions(members: readonly string[], decisions: readonly Decision[]): ReviewState[] {
  const dismissed = new Set<string>();
  let state: DuplicateState = 'OPEN';
  let retained: Decision | undefined;
  for (const decision of decisions) {
    const { verdict, hash } = decision;
    const seen = new Set(decision.hashes);
    const present = members.filter((member) => seen.has(member));
    if (verdict === 'KEEP' || verdict === 'REOPEN') {
      for (const member of present) dismissed.delete(member);
    } else if (verdict === 'DISMISS_GROUP' || present[0] === hash) {
      for (const member of present.slice(1)) dismissed.add(member);
    } else if (present.includes(hash)) {
      dismissed.add(hash);
    }
    if (verdict === 'DISMISS' && !(retained && dismissed.has(retained.hash))) continue;
    const complete = members.every((member) => seen.has(member) || dismissed.has(member));
    retained = verdict === 'KEEP' && present.includes(hash) ? decision : undefined;
    state = complete && retained ? 'KEPT' : complete && verdict === 'DISMISS_GROUP' ? 'DISMISSED' : 'OPEN';
  }
  return members.map((hash) => ({
    hash,
    state: dismissed.has(hash) ? 'DISMISSED' : state,
    keptImageId: retained?.hash === hash ? retained.imageId : null,
  }));
}
