import * as fc from 'fast-check';
import { formatConditions, parseConditions, parseMetadata } from '../src/shared/filter/metadata-text';

test('typed conditions become a filter, and the filter the same text', () => {
  const text = 'site=north, site=south, lot=1.10, camera.iso!=400, note="a, b", depth>=3, depth<=4.5';
  const conditions = parseConditions(text)!;
  expect(conditions).toEqual({
    metadataValues: [
      { path: ['site'], anyOf: ['north', 'south'] },
      { path: ['lot'], anyOf: ['1.10'] },
      { path: ['camera', 'iso'], anyOf: ['400'], negated: true },
      { path: ['note'], anyOf: ['a, b'] },
    ],
    metadataRanges: [
      { path: ['depth'], min: 3 },
      { path: ['depth'], max: 4.5 },
    ],
  });
  expect(formatConditions(conditions)).toBe(text);
  expect(formatConditions(parseConditions('{"a.b": [1, 2]}')!)).toBe('{"a.b":[1,2]}');
  expect(formatConditions({ metadata: null })).toBe('');
});

test('any value reads back from the formatted filter', async () => {
  const value = fc.string({ unit: fc.constantFrom(...'a1 ,"\\=<!.{') });
  await fc.assert(
    fc.property(fc.array(value, { minLength: 1 }), (anyOf) => {
      const conditions = { metadataValues: [{ path: ['name'], anyOf }] };
      expect(parseConditions(formatConditions(conditions))).toEqual(conditions);
    }),
    { seed: 3, numRuns: 500 },
  );
});

test.each(['north', 'depth>=deep', 'depth>3', 'a==1', 'a=1 b=2', 'a~=1', 'a=', '{"a":'])(
  '%s is refused',
  (text) => {
    expect(parseConditions(text)).toBeUndefined();
  },
);

test('values to set keep their digits', () => {
  expect(JSON.stringify(parseMetadata('a=12, b=1.10, c=007, d=1234567890123456789, e.f="12", g=null'))).toBe(
    '{"a":12,"b":"1.10","c":"007","d":1234567890123456789,"e":{"f":"12"},"g":null}',
  );
  expect(['a=1, a=2', 'a!=1', 'a>=1', ''].map(parseMetadata)).toEqual(Array(4).fill(undefined));
});
