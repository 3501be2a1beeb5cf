import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import {
  chromium,
  firefox,
  type Browser,
  type BrowserContextOptions,
  type BrowserContext,
} from 'playwright-core';

export const isFirefox = process.env.KOLMO_TEST_BROWSER === 'firefox';

function findProgram(names: string[]): string {
  const directories = (process.env.PATH ?? '').split(delimiter);
  const path = names
    .flatMap((name) => directories.map((directory) => join(directory, name)))
    .find(existsSync);
  if (!path) throw new Error(`The browser tests need ${names.join(' or ')} on the PATH.`);
  return path;
}

/** Playwright sends this command for every context, and Firefox ESR does not have it yet. */
function skipMediaEmulation(browser: any): Browser {
  const session = browser._connection.toImpl(browser)._browserSession;
  const send = session.send.bind(session);
  session.send = async (method: string, parameters: object) =>
    method === 'emulation.setMediaFeaturesOverride' ? {} : send(method, parameters);
  return browser;
}

export async function launchBrowser(): Promise<Browser> {
  if (isFirefox) {
    // This channel drives a stock Firefox over WebDriver BiDi. `forceResolve` keeps its own services on loopback.
    const browser = await firefox.launch({
      channel: 'moz-firefox',
      executablePath: findProgram(['firefox-esr', 'firefox']),
      firefoxUserPrefs: { 'network.dns.forceResolve': '127.0.0.1', 'ui.prefersReducedMotion': 1 },
    });
    return skipMediaEmulation(browser);
  }
  // The headless shell is the same engine without a desktop browser around it, and takes far less CPU.
  const executablePath = findProgram(['chromium-headless-shell', 'chromium']);
  return chromium.launch({ executablePath, args: ['--disable-gpu'] });
}

export async function createContext(
  browser: Browser,
  options: BrowserContextOptions,
): Promise<BrowserContext> {
  if (!isFirefox) return browser.newContext({ ...options, reducedMotion: 'reduce' });
  const context = await browser.newContext(options);
  // Over BiDi, `fill` assigns `value` in the page, which React does not report as a change. Use the editor instead.
  await context.addInitScript(`Object.defineProperty(window, '__pw_bidiInsertText', {
    get: () => (text) => void document.execCommand('insertText', false, text),
    set() {},
  })`);
  return context;
}
