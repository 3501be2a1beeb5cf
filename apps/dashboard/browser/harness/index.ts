import type { Browser, BrowserContext, Page } from 'playwright-core';
import { createContext, launchBrowser } from './browser.js';
import { startServer, type Server } from './server.js';

export * from './page.js';
export * from './images.js';

export interface Dashboard {
  server: Server;
  /** Opens a path in a browser of its own, as the admin unless `signedIn` is false. `url` is a proxy's. */
  open(
    path: string,
    options?: { signedIn?: boolean; width?: number; url?: string; hasTouch?: boolean },
  ): Promise<Page>;
  /** Lets this test's pages log errors that match. Any other fails the test. */
  allowErrors(pattern: RegExp): void;
}

/** Gives a test file one server and one browser. Call it at the top of the file. */
export function useDashboard(): Dashboard {
  let browser: Browser;
  let contexts: BrowserContext[] = [];
  let errors: string[] = [];
  let allowed: RegExp[] = [];

  const dashboard: Dashboard = {
    server: undefined!,
    allowErrors: (pattern) => void allowed.push(pattern),
    async open(path, { signedIn = true, width = 1280, url = dashboard.server.url, hasTouch } = {}) {
      const { key } = dashboard.server;
      const context = await createContext(browser, {
        baseURL: url,
        viewport: { width, height: 800 },
        hasTouch,
      });
      contexts.push(context);
      context.setDefaultTimeout(20_000);
      context.on(
        'console',
        (message) => message.type() === 'error' && errors.push(`${message.text()} ${message.location().url}`),
      );
      context.on('weberror', (error) => errors.push(String(error.error().stack)));
      context.on('request', (request) => {
        if (new URL(request.url()).origin !== url && !request.url().startsWith('data:'))
          errors.push(`Left the server for ${request.url()}`);
      });
      const page = await context.newPage();
      if (signedIn) {
        const query = 'mutation ($key: String!) { signIn(key: $key) { name } }';
        await context.request.post('/graphql', { data: { query, variables: { key } } });
      }
      await page.goto(path);
      await page.getByRole('heading', { level: 1 }).waitFor();
      return page;
    },
  };

  beforeAll(async () => {
    dashboard.server = await startServer();
    browser = await launchBrowser();
  });
  afterEach(async () => {
    await Promise.all(contexts.map((context) => context.close()));
    const unexpected = errors.filter((error) => !allowed.some((pattern) => pattern.test(error)));
    [contexts, errors, allowed] = [[], [], []];
    expect(unexpected).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), dashboard.server?.stop()]));
  return dashboard;
}
