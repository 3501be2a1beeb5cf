import { KolmoError } from '@kolmo/core';

export function doubleValue(value) {
  if (value < 0) throw new KolmoError('NEGATIVE', `Expected a value of 0 or more, but received ${value}.`);
  return 2 * value;
}
