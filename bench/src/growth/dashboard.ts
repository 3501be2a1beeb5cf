import { existsSync } from 'node:fs';
import { type Browser, chromium } from 'playwright-core';
import { checkFloor } from '../common/table.js';
import { COLLECTION, type Session } from './session.js';

/** Where Debian's two packages put it. */
const CHROMIUM_PATHS = ['/usr/bin/chromium-headless-shell', '/usr/bin/chromium'];
const MAX_ELEMENTS = 1500;

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: CHROMIUM_PATHS.find(existsSync) ?? CHROMIUM_PATHS[0] });
}

export async function dashboardRows({ server, watch, keys }: Session): Promise<void> {
  const { url, adminKey } = server.running;
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, reducedMotion: 'reduce' });
    page.setDefaultTimeout(120_000);
    const painted = (key: string): Promise<unknown> =>
      page.locator(`a[title="${key}"] img`).evaluate((image: HTMLImageElement) => image.decode());
    const scrollTo = async (at: number): Promise<void> => {
      await page.mouse.move(700, 400);
      await page.mouse.wheel(0, at === 0 ? -1e8 : 1e8);
      await painted(keys[at]);
    };
    await page.goto(`${url}/#key=${adminKey}`);
    await painted(keys[0]);

    const open = (): Promise<unknown> =>
      page.goto(`${url}/collection/?c=${COLLECTION}`).then(() => painted(keys[0]));
    await watch.few("dashboard: the gallery's first pictures", open, 3);
    await watch.few(
      'dashboard: scroll to the end and back',
      async () => {
        await scrollTo(keys.length - 1);
        const elements = await page.locator('body *').count();
        checkFloor("the allowed elements over the gallery's", MAX_ELEMENTS / elements, 1);
        await scrollTo(0);
      },
      3,
    );
    await watch.all('dashboard: select all and label', async () => {
      await page.locator(`a[title="${keys[0]}"]`).focus();
      await page.keyboard.press('Control+a');
      await page.keyboard.press('t');
      await page.getByRole('combobox', { name: 'Label' }).fill('seen');
      await page.keyboard.press('Enter');
      await page.getByText(`Added “seen” to ${keys.length.toLocaleString('en')} images`).waitFor();
    });
  } finally {
    await browser.close();
  }
}
