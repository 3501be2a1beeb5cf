import * as fc from 'fast-check';
import { seal, unseal } from '../src/cache/sealed.js';
import { finiteNumber, wholeNumber } from '../src/terminal/options.js';

const seeded = { seed: 6, numRuns: 300 * Number(process.env.KOLMO_FUZZ ?? 1) };

test('a sealed value reads back, and not with any bit of it flipped', async () => {
  await fc.assert(
    fc.property(fc.string(), fc.nat(), (value, bit) => {
      const bytes = seal(value);
      const read = (start: number, length: number) => {
        if (start + length > bytes.length) throw new Error('The file ends.');
        return bytes.subarray(start, start + length);
      };
      expect(unseal(read)).toEqual({ value, end: bytes.length });
      bytes[(bit >> 3) % bytes.length] ^= 1 << (bit % 8);
      expect(() => unseal(read)).toThrow();
    }),
    seeded,
  );
});

test('any text is a number in range or a usage error', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'0129.-+e x,_', 'Infinity') }), (text) => {
      for (const [parse, sound] of [
        [wholeNumber(1, 100), (value) => Number.isInteger(value) && value >= 1 && value <= 100],
        [finiteNumber, Number.isFinite],
      ] as const) {
        let value;
        try {
          value = parse(text);
        } catch (error: any) {
          expect(error.code).toBe('commander.invalidArgument');
          continue;
        }
        expect(sound(value)).toBe(true);
      }
    }),
    seeded,
  );
});
