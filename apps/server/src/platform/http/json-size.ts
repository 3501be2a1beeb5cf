import { KolmoError } from '@kolmo/core';
import { LIMITS } from '../common/limits.js';

export interface JsonLimits {
  readonly jsonValues: number;
  readonly jsonContainers: number;
  readonly jsonDepth: number;
}

function createTooLargeError(limit: number, what: string): KolmoError {
  const message = `A request's JSON may have ${limit.toLocaleString('en')} ${what} at most. Send less at a time.`;
  return new KolmoError('LIMIT_EXCEEDED', message);
}

/** The index of the quote that closes the string opening at `start`. */
function findClosingQuote(text: string, start: number): number {
  for (let index = text.indexOf('"', start + 1); index >= 0; index = text.indexOf('"', index + 1)) {
    let before = index - 1;
    while (text[before] === '\\') before--;
    if ((index - before) % 2 === 1) return index;
  }
  return text.length;
}

/** Returns a function to call with each sign of a JSON text outside its strings. It throws once a limit is exceeded. */
export function createSizeCheck(limits: JsonLimits = LIMITS): (sign: unknown) => void {
  let [values, containers, depth] = [1, 0, 0];
  return (sign) => {
    if (sign === ']' || sign === '}') depth--;
    else if (sign === ',' && ++values > limits.jsonValues)
      throw createTooLargeError(limits.jsonValues, 'values');
    else if (sign === '[' || sign === '{') {
      if (++depth > limits.jsonDepth) throw createTooLargeError(limits.jsonDepth, 'levels');
      if (++containers > limits.jsonContainers)
        throw createTooLargeError(limits.jsonContainers, 'objects and lists');
    }
  };
}

/** Refuses JSON that would take far more memory than its text, before it is parsed. Files are strings, and skipped. */
export function checkJsonSize(text: string, limits?: JsonLimits): void {
  const countSign = createSizeCheck(limits);
  for (let index = 0; index < text.length; index++) {
    if (text[index] === '"') index = findClosingQuote(text, index);
    else countSign(text[index]);
  }
}
