/** Makes the README's screenshot from the demo collection. Usage: node bench/dist/screenshot.js CHROMIUM */
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import sharp from 'sharp';
import { BenchServer } from './common/server.js';

const server = await BenchServer.create({});
const browser = await chromium.launch({ executablePath: process.argv[2] });
try {
  const { createDemo } = await server.ask<{ createDemo: { id: string } }>(
    'mutation { createDemo(name: "materials") { id } }',
  );
  await server.finish(createDemo.id);
  const page = await browser.newPage({ viewport: { width: 1440, height: 760 }, colorScheme: 'dark' });
  await page.goto(`${server.running.url}/#key=${server.running.adminKey}`);
  await page.getByRole('link', { name: /cork\/02\.jpg/ }).click();
  await page.waitForURL(/similar/);
  await page.mouse.move(0, 0);
  await page.waitForTimeout(4000);
  const target = fileURLToPath(new URL('../../docs/screenshot.png', import.meta.url));
  await sharp(await page.screenshot())
    .png({ palette: true })
    .toFile(target);
} finally {
  await Promise.all([browser.close(), server.dispose()]);
}
