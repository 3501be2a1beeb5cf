import { KolmoError } from '@kolmo/core/errors';
import type { Measure, MeasureDefinition } from './base/measure.js';
import { parseOption } from './base/options.js';
import { measures } from './registry.js';

export const DEFAULT_MEASURE = 'auto';

/** The most measures that one sweep may stand for. */
export const MAX_SWEEP = 200;

interface Spec {
  definition: MeasureDefinition;
  settings: [name: string, text: string][];
}

/** Reads `name` or `name:option=value,option=value`. */
export function parseMeasure(text: string): Measure {
  return build(split(text));
}

/** Reads a measure whose options may list values, as in `rgb:metric=mp,p=1|2`, and gives each combination. */
export function parseSweep(text: string): Measure[] {
  const { definition, settings } = split(text);
  let combinations: Spec['settings'][] = [[]];
  for (const [name, values] of settings) {
    const choices = values.split('|');
    if (combinations.length * choices.length > MAX_SWEEP) {
      throw new KolmoError(
        'LIMIT_EXCEEDED',
        `A sweep may hold ${MAX_SWEEP} measures at most. List fewer values.`,
      );
    }
    combinations = combinations.flatMap((others) =>
      choices.map((value): Spec['settings'] => [...others, [name, value.trim()]]),
    );
  }
  return combinations.map((combination) => build({ definition, settings: combination }));
}

function split(text: string): Spec {
  const [name, list = ''] = cut(text, ':');
  const definition = measures.find((measure) => measure.name === name.toLowerCase());
  if (!definition) {
    const names = measures.map((measure) => measure.name).join(', ');
    throw new KolmoError(
      'UNKNOWN_MEASURE',
      `There is no measure "${name}". Use one of: ${names}, or load your own with --measure-file.`,
    );
  }
  const settings: Spec['settings'] = [];
  for (const setting of list.split(',').filter((part) => part.trim() !== '')) {
    const [typed, value = ''] = cut(setting, '=');
    const option = typed.toLowerCase();
    if (!Object.hasOwn(definition.options, option)) {
      const names = Object.keys(definition.options).join(', ');
      const hint = names ? `Its options are: ${names}.` : 'It takes no options.';
      const isFurtherValue = settings.length > 0 && !setting.includes('=');
      throw new KolmoError(
        'INVALID_OPTION',
        `Measure "${definition.name}" has no option "${typed}". ${isFurtherValue ? 'In a sweep, separate values with "|".' : hint}`,
      );
    }
    if (settings.some(([earlier]) => earlier === option)) {
      throw new KolmoError(
        'INVALID_OPTION',
        `Option "${option}" of measure "${definition.name}" is given twice.`,
      );
    }
    settings.push([option, value]);
  }
  return { definition, settings };
}

function build({ definition, settings }: Spec): Measure {
  const { name, options } = definition;
  const given = new Map(settings);
  const values = Object.entries(options).map(([key, option]): [string, string | number] => {
    const text = given.get(key);
    return [key, text === undefined ? option.default : parseOption(name, key, option, text)];
  });
  const changed = values
    .filter(([key, value]) => value !== options[key].default)
    .map((pair) => pair.join('='));
  const spec = changed.length > 0 ? `${name}:${changed.join(',')}` : name;
  return { ...definition.create(Object.fromEntries(values)), name, spec };
}

function cut(text: string, separator: string): [string, string?] {
  const at = text.indexOf(separator);
  return at < 0 ? [text.trim()] : [text.slice(0, at).trim(), text.slice(at + 1).trim()];
}
