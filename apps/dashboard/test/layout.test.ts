import * as fc from 'fast-check';
import { GAP, computeLayout, getRevealOffset, PADDING } from '../src/shared/images/layout.js';

test('every tile of a grid of any size can be scrolled wholly into view', async () => {
  const grids = fc.record({
    count: fc.integer({ min: 1, max: 5_000_000 }),
    share: fc.double({ min: 0, max: 1, noNaN: true }),
    tileSize: fc.integer({ min: 72, max: 360 }),
    width: fc.integer({ min: 300, max: 3840 }),
    height: fc.integer({ min: 600, max: 2160 }),
  });
  await fc.assert(
    fc.property(grids, ({ count, share, tileSize, width, height }) => {
      const layout = computeLayout(count, tileSize, { width, height });
      const index = Math.round(share * (count - 1));
      const offset = getRevealOffset(index, 0, layout);
      const top = PADDING + Math.floor(index / layout.columns) * layout.rowStride - offset;
      expect(top).toBeGreaterThanOrEqual(0);
      expect(top + layout.rowStride - GAP).toBeLessThanOrEqual(height);
      expect(layout.scrollHeight).toBeLessThan(17_000_000);
      expect(offset / layout.speed).toBeLessThanOrEqual(Math.max(0, layout.scrollHeight - height) + 0.01);
    }),
    { seed: 1 },
  );
});
