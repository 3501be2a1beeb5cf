import * as fc from 'fast-check';
import { parseLinkKey } from '../src/features/sign-in/link.js';
import { parseSpec, formatSpec } from '../src/shared/measures/spec.js';

const seeded = { seed: 6, numRuns: 300 * Number(process.env.KOLMO_FUZZ ?? 1) };

test('any key reads back from its link, and a link that is cut anywhere is still read', async () => {
  await fc.assert(
    fc.property(fc.string({ minLength: 1 }), fc.nat(20), (key, length) => {
      const encoded = encodeURIComponent(key);
      expect(parseLinkKey(`http://host/#key=${encoded}`)).toBe(key);
      expect(parseLinkKey(`http://host/#key=${encoded.slice(0, length + 1)}`)).toEqual(expect.any(String));
    }),
    seeded,
  );
});

test('any text gives a draft of a measure that reads back', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...':,=| aB1', '__proto__') }), (text) => {
      expect(parseSpec(formatSpec(parseSpec(text)))).toEqual(parseSpec(text));
    }),
    seeded,
  );
});
