import * as fc from 'fast-check';
import { KolmoError, measures, parseMeasure, parseSweep } from '../src/index.js';

test.each([
  ['gzpi', 'UNKNOWN_MEASURE', /no measure "gzpi".*gzip/],
  ['gzip:jion=h', 'INVALID_OPTION', /no option "jion".*join/],
  ['gzip:join=x', 'INVALID_OPTION', /seq.*option "join" of measure "gzip", but received "x"/],
  ['gzip:size=', 'INVALID_OPTION', /whole number from/],
  ['gzip:join=h,join=v', 'INVALID_OPTION', /given twice/],
  ['gzip:size=16,32', 'INVALID_OPTION', /no option "32". In a sweep, separate values with "\|"/],
  ['auto:constructor=1', 'INVALID_OPTION', /no option "constructor". Its options are: with/],
])('%s is refused with what to change', (text, code, message) => {
  expect(() => parseMeasure(text)).toThrow(
    expect.objectContaining({ code, message: expect.stringMatching(message) }),
  );
});

test('spaces, letter case, order and spelled-out defaults do not change a measure', () => {
  expect(parseMeasure(' GZIP : Size = 32 , JOIN=V, ').spec).toBe(parseMeasure('gzip:join=v,size=32').spec);
  expect(parseMeasure('context:formula=bound').spec).toBe('context');
});

test('a sweep is every combination, up to a limit', () => {
  expect(new Set(parseSweep('gzip:join=h|v|seq,size=16|32').map(({ spec }) => spec)).size).toBe(6);
  const sizes = Array.from({ length: 101 }, (_, at) => 16 + at).join('|');
  expect(() => parseSweep(`gzip:join=h|v,size=${sizes}`)).toThrow(/200 measures at most/);
});

test('any text gives measures whose specs read back, or an error with a code', async () => {
  const words = measures.flatMap(({ options }) =>
    Object.entries(options).flatMap(([name, option]) => [name, ...option.words]),
  );
  const token = fc.oneof(
    fc.constantFrom(...words),
    fc.constantFrom('=', '=', ',', '|', ':', '1e3', '-1', '16'),
    fc.string(),
  );
  const check = (name: string, tokens: string[]) => {
    let parsed;
    try {
      parsed = parseSweep(`${name}:${tokens.join('')}`);
    } catch (error) {
      return expect(error).toBeInstanceOf(KolmoError);
    }
    for (const { spec } of parsed) expect(parseMeasure(spec).spec).toBe(spec);
  };
  await fc.assert(
    fc.property(
      fc.constantFrom(...measures.map(({ name }) => name)),
      fc.array(token, { maxLength: 6 }),
      check,
    ),
    { seed: 3, numRuns: 2000 },
  );
});
