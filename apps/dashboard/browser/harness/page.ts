import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import { isFirefox } from './browser.js';

const AXE = createRequire(import.meta.url).resolve('axe-core/axe.min.js');

/** Fails on anything that axe finds in the page as it is, in light or in dark. */
export async function expectAccessible(page: Page): Promise<void> {
  // The content security policy would refuse a script tag.
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(await readFile(AXE, 'utf8'));
  for (const colorScheme of ['dark', 'light'] as const) {
    // Firefox cannot emulate media features, so it gets the event of a theme that another tab has chosen.
    const themeEvent = `dispatchEvent(new StorageEvent('storage', { key: 'kolmo.theme', newValue: '${colorScheme}' }))`;
    await (isFirefox ? page.evaluate(themeEvent) : page.emulateMedia({ colorScheme }));
    await page.locator(`html.${colorScheme}`).waitFor({ state: 'attached' });
    const found = await page.evaluate(async () => {
      const { violations } = await (window as any).axe.run({ resultTypes: ['violations'] });
      return violations.flatMap(({ id, nodes }: any) =>
        nodes.map((node: any) => `${id}: ${node.html} ${node.failureSummary}`),
      );
    });
    expect({ [colorScheme]: found }).toEqual({ [colorScheme]: [] });
  }
}

/** Retries `assertion` until it passes, with a timeout of 20 s. */
export async function waitUntil(assertion: () => Promise<void>): Promise<void> {
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await sleep(50)) {
    if (
      await assertion().then(
        () => true,
        () => false,
      )
    )
      return;
  }
  await assertion();
}

/** The links of the rendered tiles in the image grid with this label. */
export function getTiles(page: Page, grid: string): Locator {
  return page.getByRole('list', { name: grid, exact: true }).getByRole('link');
}

/** The keys of those tiles in order, once there are any. */
export async function readTileKeys(page: Page, grid: string): Promise<string[]> {
  // A new search may replace the grid between the two calls.
  for (;;) {
    await getTiles(page, grid).first().waitFor();
    const keys = await getTiles(page, grid).evaluateAll((links) => links.map((link) => link.title));
    if (keys.length > 0) return keys;
  }
}

/** Clicks what opens a file chooser, and answers it. */
export async function chooseFiles(
  opener: Locator,
  files: Parameters<Locator['setInputFiles']>[0],
): Promise<void> {
  const [chooser] = await Promise.all([opener.page().waitForEvent('filechooser'), opener.click()]);
  await chooser.setFiles(files);
}

/** BiDi cannot drag files into the browser, so this dispatches the events from a script. It takes no directories. */
async function dispatchDrop(page: Page, paths: string[], zone: string | RegExp): Promise<void> {
  const files = await Promise.all(
    paths.map(async (path) => ({ name: basename(path), bytes: [...(await readFile(path))] })),
  );
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, files);
  await page.locator('body').dispatchEvent('dragenter', { dataTransfer });
  await page.getByText(zone).dispatchEvent('drop', { dataTransfer });
}

/** Drags files or directories in from outside the browser, and drops them on the zone with this text. */
export async function dropFiles(page: Page, files: string[], zone: string | RegExp): Promise<void> {
  if (isFirefox) return dispatchDrop(page, files, zone);
  const session = await page.context().newCDPSession(page);
  const drag = (type: 'dragEnter' | 'dragOver' | 'drop', { x, y }: { x: number; y: number }) =>
    session.send('Input.dispatchDragEvent', {
      type,
      x,
      y,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  await drag('dragEnter', { x: 5, y: 5 });
  await drag('dragOver', { x: 6, y: 6 });
  const target = (await page.getByText(zone).boundingBox())!;
  await drag('dragOver', target);
  await drag('dragOver', target);
  await drag('drop', target);
  await session.detach();
}

export async function pasteFile(page: Page, name: string, type: string, content: Buffer): Promise<void> {
  await page.evaluate(
    ({ name, type, bytes }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name, { type }));
      // Firefox ignores `clipboardData` in the constructor's options.
      const event = new ClipboardEvent('paste', { bubbles: true });
      document.body.dispatchEvent(Object.defineProperty(event, 'clipboardData', { value: transfer }));
    },
    { name, type, bytes: [...content] },
  );
}
