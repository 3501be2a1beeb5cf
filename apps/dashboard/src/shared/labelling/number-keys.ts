import { useEffect } from 'react';
import { useCollection } from '@/api/collection';
import { useLabels, type Label } from '@/api/labels';
import { createPreference, useStore } from '@/lib/store';

export const DIGITS = ['1', '2', '3', '4', '5', '6', '7', '8', '9'];

/** The label id of each digit, by collection id. */
const assignments = createPreference<Record<string, Record<string, string>>>('label-keys', {});

interface NumberKeys {
  /** The label of each of `DIGITS`. */
  labelsByDigit: (Label | undefined)[];
  pin: (label: Label, digit: string) => void;
}

/**
 * A digit keeps its label until the user gives it another. The digit of a deleted or merged label does nothing,
 * unless no assigned label is left. Unused digits go to the oldest labels that have none.
 */
function assignDigits(labels: readonly Label[], stored: Record<string, string> = {}): Record<string, string> {
  const storedIds = Object.values(stored);
  const unassigned = labels
    .filter(({ id }) => !storedIds.includes(id))
    .sort((a, b) => Number(a.id) - Number(b.id));
  const assigned = labels.length > 0 && unassigned.length === labels.length ? {} : { ...stored };
  for (const digit of DIGITS)
    if (!assigned[digit] && unassigned.length > 0) assigned[digit] = unassigned.shift()!.id;
  return assigned;
}

function storeAssignment(collectionId: string, json: string): void {
  if (JSON.stringify(assignments.get()[collectionId] ?? {}) !== json)
    assignments.set({ ...assignments.get(), [collectionId]: JSON.parse(json) as Record<string, string> });
}

export function useNumberKeys(): NumberKeys {
  const { id: collectionId } = useCollection();
  const labels = useLabels() ?? [];
  const assigned = assignDigits(labels, useStore(assignments)[collectionId]);
  const assignedJson = JSON.stringify(assigned);
  useEffect(() => storeAssignment(collectionId, assignedJson), [collectionId, assignedJson]);
  return {
    labelsByDigit: DIGITS.map((digit) => labels.find(({ id }) => id === assigned[digit])),
    pin({ id }, digit) {
      const formerDigit = DIGITS.find((other) => assigned[other] === id);
      const swapped = { ...assigned, ...(formerDigit && { [formerDigit]: assigned[digit] }), [digit]: id };
      storeAssignment(collectionId, JSON.stringify(swapped));
    },
  };
}
