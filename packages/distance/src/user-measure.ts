/** Takes in a measure that a user wrote. No compiler has checked it, and its author edits it between runs. */
import { KolmoError } from '@kolmo/core/errors';
import type { Comparison, Feature, MeasureDefinition, Scanner } from './base/measure.js';
import type { Option } from './base/options.js';

/** What `parseMeasure` can read back. */
const WORD = /^[a-z0-9][a-z0-9_-]*$/;

type Demand = (met: boolean, what: string) => void;

/** `revision` stands for the text of the file, so that no feature outlives an edit. */
export function userMeasure(exported: unknown, file: string, revision: string): MeasureDefinition {
  const definition = Object(exported) as MeasureDefinition;
  const { name, summary, options = {} } = definition;
  const demand: Demand = (met, what) => {
    if (!met) throw new KolmoError('INVALID_MEASURE', `The measure in ${file} needs ${what}.`);
  };
  demand(isWord(name), 'a "name" of lower-case letters, digits, - and _');
  demand(typeof summary === 'string', 'a "summary" in a sentence');
  demand(typeof definition.create === 'function', 'a function "create"');
  for (const [key, option] of Object.entries(options)) {
    const { words } = Object(option) as Partial<Option>;
    demand(Array.isArray(words), `the option "${key}" to be made by choice or numeric`);
    demand([key, ...words!].every(isWord), `the name and words of the option "${key}" in lower case`);
  }
  return {
    name,
    summary,
    options,
    // Any option may change the feature, and an author who forgot one in its key would get another's cached bytes.
    create: (values) =>
      checked(definition.create(values), [name, ...Object.values(values), revision].join(' '), demand),
  };
}

function isWord(text: unknown): boolean {
  return typeof text === 'string' && WORD.test(text);
}

function checked(comparison: Comparison, variant: string, demand: Demand): Comparison {
  const { feature, symmetric, pairMicroseconds, open } = Object(comparison) as Partial<Comparison>;
  const from = 'in what "create" returns';
  demand(typeof feature?.extract === 'function', `a "feature" ${from}`);
  demand(typeof symmetric === 'boolean', `"symmetric", true or false, ${from}`);
  demand(pairMicroseconds! > 0, `"pairMicroseconds", the rough cost of a pair, ${from}`);
  demand(typeof open === 'function', `a function "open" ${from}`);
  const extract = (input: never): Uint8Array => {
    const bytes = comparison.feature.extract(input);
    demand(bytes instanceof Uint8Array, '"extract" to give a Uint8Array; packFloats makes one of numbers');
    return bytes;
  };
  return {
    ...comparison,
    feature: { ...feature, key: `${feature!.key} ${variant}`, extract } as Feature,
    open: async (...inputs) => checkedScanner(await comparison.open(...inputs), demand),
  };
}

function checkedScanner(scanner: Scanner, demand: Demand): Scanner {
  return {
    distances(query, rows) {
      const given: ArrayLike<number> = scanner.distances(query, rows);
      // `rows.map(...)` looks right, and cuts every distance down to a whole number.
      const isList = given instanceof Float64Array || Array.isArray(given);
      demand(isList && given.length === rows.length, 'to give a Float64Array with a distance for each row');
      const distances = Float64Array.from(given);
      demand(distances.every(Number.isFinite), 'to give finite distances, but it gave NaN or infinity');
      return distances;
    },
  };
}
