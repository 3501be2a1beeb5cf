/** Refuses a setup whose figures would mean nothing. */
import { KolmoError } from '@kolmo/core';
import { DEFAULT_CUTOFFS, type GroundTruth, type Protocol, type Setup } from '../model/setup.js';

export const MAX_CUTOFFS = 50;

export function checkOptions({ cutoffs = [], depth, seed }: Setup, protocol: Protocol): void {
  const refuse = (message: string): never => {
    throw new KolmoError('INVALID_OPTION', message);
  };
  const counts = [
    ...cutoffs.map((k) => ['a cut-off', k]),
    ['the depth', depth],
    ['the number of queries', protocol.sample],
  ];
  for (const [name, value = 1] of counts as [string, number?][]) {
    if (!Number.isInteger(value) || value < 1)
      refuse(`Expected a whole number of 1 or more for ${name}, but received ${value}.`);
  }
  if (cutoffs.length > MAX_CUTOFFS) refuse(`Give at most ${MAX_CUTOFFS} cut-offs.`);
  if (seed !== undefined && !Number.isInteger(seed))
    refuse(`Expected a whole number for the seed, but received ${seed}.`);
  const { split } = protocol;
  if (typeof split === 'number' && !(split > 0 && split < 1)) {
    refuse(`Expected a share between 0 and 1 for the split, but received ${split}.`);
  }
  if (split !== undefined && protocol.includeQuery)
    refuse('A split keeps the queries out of the gallery, so they cannot be included. Choose one.');
  if (typeof split === 'object' && protocol.queries)
    refuse('Both the split and the list of queries name the queries. Give one.');
}

export function checkTruth(
  truth: GroundTruth,
  images: number,
  asking: number,
  onlyClasses: readonly string[],
): void {
  if (images === 0) throw new KolmoError('NO_IMAGES', 'There are no images to evaluate.');
  if (asking === 0) {
    const missing = {
      label: 'has a label',
      class: 'has a label',
      groups: 'is in a query group',
      judgements: 'has judgements',
    };
    throw new KolmoError(
      'NO_QUERIES',
      `No image that may be a query ${missing[truth.relevance]}. Add ground truth first.`,
    );
  }
  if (onlyClasses.length === 1) {
    throw new KolmoError(
      'ONE_CLASS',
      `There is only one class, "${onlyClasses[0]}", so every result would be relevant. Label images of two classes or more.`,
    );
  }
}

export function chooseCutoffs(
  given: readonly number[] | undefined,
  gallery: number,
  seesAll: boolean,
): number[] {
  if (!given?.length) {
    const fitting = DEFAULT_CUTOFFS.filter((k) => k <= gallery - (seesAll ? 0 : 1));
    return fitting.length > 0 ? fitting : [1];
  }
  const cutoffs = [...new Set(given)].sort((a, b) => a - b);
  if (cutoffs.at(-1)! > gallery) {
    throw new KolmoError(
      'INVALID_CUTOFF',
      `The cut-off ${cutoffs.at(-1)} is larger than the collection, which has ${gallery} images to rank. Choose a smaller one.`,
    );
  }
  return cutoffs;
}
