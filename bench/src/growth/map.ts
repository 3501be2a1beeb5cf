import assert from 'node:assert/strict';
import { median } from '../common/harness.js';
import { checkFloor } from '../common/table.js';
import { picture } from '../strain/fixture.js';
import { launchChromium } from './dashboard.js';
import { COLLECTION, IN, type Session } from './session.js';

const MIN_FRAMES_PER_SECOND = 30;
const FRAME_COUNT = 60;

/** It runs in the page. It drags `element` by a pixel in each frame, and resolves to the intervals between them. */
async function panMap(element: Element, frameCount: number): Promise<number[]> {
  const { x, y } = element.getBoundingClientRect();
  const dispatch = (type: string, offset: number): boolean =>
    element.dispatchEvent(
      new MouseEvent(type, { bubbles: true, view: window, clientX: x + offset, clientY: y }),
    );
  const times: number[] = [];
  dispatch('mousedown', 0);
  for (let frame = 0; frame <= frameCount; frame++) {
    dispatch('mousemove', frame + 1);
    times.push(await new Promise<number>(requestAnimationFrame));
  }
  dispatch('mouseup', frameCount);
  return times.slice(1).map((time, frame) => time - times[frame]);
}

async function measurePageRows({ server, watch }: Session): Promise<void> {
  const { url, adminKey } = server.running;
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(`${url}/#key=${adminKey}`);
    await page.getByRole('link', { name: 'Map', exact: true }).waitFor();
    const map = page.getByRole('group', { name: 'Map' });
    await watch.scan('dashboard: open the map', async () => {
      await page.goto(`${url}/collection/map/?c=${COLLECTION}`);
      await map.locator('canvas').waitFor();
    });
    await map.evaluate(panMap, FRAME_COUNT);
    const frameMs = median(await map.evaluate(panMap, FRAME_COUNT));
    assert.equal(await page.getByText('no WebGL').count(), 0);
    await page.waitForURL(/view=/);
    watch.record('dashboard: a frame while the map pans', frameMs);
    checkFloor('the frames a second while the map pans', Math.round(1000 / frameMs), MIN_FRAMES_PER_SECOND);
  } finally {
    await browser.close();
  }
}

export async function measureMapRows(session: Session): Promise<void> {
  const { watch } = session;
  const readLayout = (): Promise<{ layoutId: number } | null> => session.read('map { layoutId }');
  const { layoutId } = (await watch.all('lay out the map', async () => {
    await readLayout();
    await session.waitForJobs();
    return readLayout();
  }))!;
  await watch.scan('its points, by label', () =>
    session.read('map { points(grouping: { by: LABEL }) { coordinates groupNumbers } }'),
  );
  await watch.scan('its thumbnails for a sixteenth of the area', () =>
    session.read(
      'map { samples(cellSize: 0.02, column: 18, row: 18, columnCount: 12, rowCount: 12) { image { thumbnailUrl } } }',
    ),
  );
  const polygon = '[{ x: 0, y: 0 }, { x: 1, y: 0 }, { x: 0, y: 1 }]';
  await watch.scan('filter by `mapArea`, with the count', () =>
    session.read(
      `images(first: 20, filter: { mapArea: { layoutId: ${layoutId}, polygon: ${polygon} } }) { totalCount nodes { key } }`,
    ),
  );
  await watch.few('add an image and place it', async (call) => {
    const { mapPosition } = await session.ask<{ mapPosition: unknown }>(
      `mutation { putImage(${IN}, key: "new ${call}", base64: "${picture(call)}") { mapPosition { x } } }`,
    );
    assert(mapPosition);
  });
  await measurePageRows(session);
}
