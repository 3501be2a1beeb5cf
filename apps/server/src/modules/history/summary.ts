/** Formats an edit's summary for the history. */
import { formatCount } from '@kolmo/core';

const MAX_NAMED = 3;

/** A few names in quotation marks, or else their number. */
export function formatNames(names: Iterable<string>, noun: string): string {
  const distinct = [...new Set(names)];
  if (distinct.length > MAX_NAMED) return formatCount(distinct.length, noun);
  return new Intl.ListFormat('en-GB').format(distinct.map((name) => `“${name}”`));
}
