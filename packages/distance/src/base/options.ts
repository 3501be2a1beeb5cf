import { KolmoError } from '@kolmo/core/errors';

/** One option of a measure: one of its `words`, a number in its `range`, or a name. Forms and help are made from it. */
export interface Option<Value extends string | number = string | number> {
  readonly description: string;
  readonly default: Value;
  readonly words: readonly string[];
  readonly range?: NumberRange;
  /** Set where the value is any text that matches `IDENTIFIER`. */
  readonly isIdentifier?: boolean;
}

/** The name of a vector set or an encoder. */
export const IDENTIFIER = /^[a-z0-9][a-z0-9._-]{0,63}$/;

export interface NumberRange {
  readonly min: number;
  readonly max: number;
  readonly integer?: boolean;
}

export type Options = Readonly<Record<string, Option>>;
export type OptionValues<Schema extends Options> = {
  readonly [Name in keyof Schema]: Schema[Name]['default'];
};

export function choice<const Word extends string>(
  description: string,
  words: readonly Word[],
  fallback: NoInfer<Word>,
): Option<Word> {
  return { description, words, default: fallback };
}

export function numeric<const Word extends string = never>(
  description: string,
  range: NumberRange,
  fallback: number | NoInfer<Word>,
  words: readonly Word[] = [],
): Option<number | NoInfer<Word>> {
  return { description, words, range, default: fallback };
}

export function identifier(description: string, fallback: string): Option<string> {
  return { description, words: [], isIdentifier: true, default: fallback };
}

/** What an option takes, in words: "a whole number from 8 to 512, or native". */
export function describeValues({ words, range, isIdentifier }: Option): string {
  if (isIdentifier) return 'a name of letters, digits, dots, hyphens and underscores';
  const numbers = range && `a ${range.integer ? 'whole ' : ''}number from ${range.min} to ${range.max}`;
  return new Intl.ListFormat('en', { type: 'disjunction' }).format(numbers ? [numbers, ...words] : words);
}

/** The error for a wrong option value, and for values that do not go together. */
export function invalidOption(
  measure: string,
  option: string,
  expected: string,
  received: unknown,
): KolmoError {
  return new KolmoError(
    'INVALID_OPTION',
    `Expected ${expected} for option "${option}" of measure "${measure}", but received "${String(received)}".`,
  );
}

export function parseOption(measure: string, name: string, option: Option, text: string): string | number {
  const word = text.toLowerCase();
  if (option.words.includes(word) || (option.isIdentifier && IDENTIFIER.test(word))) return word;
  const { range } = option;
  const value = text === '' ? NaN : Number(text);
  if (range && value >= range.min && value <= range.max && (!range.integer || Number.isInteger(value))) {
    return value;
  }
  throw invalidOption(measure, name, describeValues(option), text);
}

/** Refuses a value that would have no effect, since its user expects one. */
export function refuseUnused(
  measure: string,
  schema: Options,
  values: Readonly<Record<string, string | number>>,
  option: string,
  reason: string,
): void {
  if (values[option] !== schema[option].default) {
    throw invalidOption(measure, option, `no value (${reason})`, values[option]);
  }
}
