/** Metadata as people type it: `site=north, camera.iso>=400`, or a JSON object. */
import { isJsonObject, parseExactJson } from '../../api/exact-json';

type Fields = Record<string, unknown>;

export interface MetadataConditions {
  metadata?: unknown;
  metadataValues?: { path: string[]; anyOf: string[]; negated?: boolean | null }[] | null;
  metadataRanges?: { path: string[]; min?: number | null; max?: number | null }[] | null;
}

interface Term {
  path: string[];
  operator: string;
  /** As typed, with any quotes. */
  text: string;
}

export const CONDITION_SYNTAX =
  'Write name=value, name!=value, name>=number or name<=number, with commas between. Put a value that has a comma or an operator in quotes.';

const TERM = /^([^<>=!~]+?)\s*(>=|<=|!=|=)\s*("(?:[^"\\]|\\.)*"|[^<>="]+)$/;

function tryParseJson(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}

/** Undefined if a term is malformed. */
function parseTerms(text: string): Term[] | undefined {
  const sources = text.match(/("(?:[^"\\]|\\.)*"|[^,])+/g) ?? [];
  const matches = sources.filter((source) => source.trim()).map((source) => TERM.exec(source.trim()));
  if (!matches.every((match) => match !== null)) return undefined;
  return matches.map(([, name, operator, value]) => ({ path: name.split('.'), operator, text: value }));
}

function unquote(text: string): string {
  return text.startsWith('"') ? ((tryParseJson(text) as string | undefined) ?? text.slice(1, -1)) : text;
}

/** Terms with the same name and operator are alternatives. Undefined if the text is neither form. */
export function parseConditions(text: string): MetadataConditions | undefined {
  if (text.trim().startsWith('{')) {
    const metadata = tryParseJson(text);
    return metadata ? { metadata } : undefined;
  }
  const terms = parseTerms(text);
  if (!terms) return undefined;
  const conditions: MetadataConditions = {};
  for (const group of Map.groupBy(terms, ({ path, operator }) => path.join('.') + operator).values()) {
    const [{ path, operator }] = group;
    if (operator === '=' || operator === '!=') {
      const anyOf = group.map((term) => unquote(term.text));
      (conditions.metadataValues ??= []).push({ path, anyOf, ...(operator === '!=' && { negated: true }) });
      continue;
    }
    for (const bound of group.map((term) => Number(term.text))) {
      if (!Number.isFinite(bound)) return undefined;
      (conditions.metadataRanges ??= []).push({ path, [operator === '>=' ? 'min' : 'max']: bound });
    }
  }
  return conditions;
}

/** Text that `parseConditions` reads back. */
export function formatConditions({ metadata, metadataValues, metadataRanges }: MetadataConditions): string {
  if (metadata) return JSON.stringify(metadata);
  const quote = (value: string): string => (/^$|^\s|\s$|[,"<>=]/.test(value) ? JSON.stringify(value) : value);
  return [
    ...(metadataValues ?? []).flatMap(({ path, anyOf, negated }) =>
      anyOf.map((value) => `${path.join('.')}${negated ? '!=' : '='}${quote(value)}`),
    ),
    ...(metadataRanges ?? []).flatMap(({ path, min, max }) => [
      ...(typeof min === 'number' ? [`${path.join('.')}>=${min}`] : []),
      ...(typeof max === 'number' ? [`${path.join('.')}<=${max}`] : []),
    ]),
  ].join(', ');
}

/** What JSON would not give back as typed, such as north, 007 or 1.10, is text. */
function parseValue(text: string): unknown {
  const value = tryParseJson(text);
  return JSON.stringify(value) === text ? value : unquote(text);
}

function withField(fields: unknown, [name, ...rest]: string[], value: unknown): Fields {
  const object = isJsonObject(fields) ? fields : {};
  return { ...object, [name]: rest.length > 0 ? withField(object[name], rest, value) : value };
}

/** The fields to set. Undefined if there are none, a name is given twice, or a term is no assignment. */
export function parseMetadata(text: string): Fields | undefined {
  if (text.trim().startsWith('{')) return tryParseJson(text) as Fields | undefined;
  const terms = parseTerms(text) ?? [];
  const names = new Set(terms.map(({ path }) => path.join('.')));
  if (terms.length === 0 || names.size < terms.length || terms.some(({ operator }) => operator !== '='))
    return undefined;
  return terms.reduce((fields, term) => withField(fields, term.path, parseValue(term.text)), {});
}
