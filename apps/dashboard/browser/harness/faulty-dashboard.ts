import { startFaultyProxy, type FaultyProxy } from './faulty-proxy.js';
import { waitUntil, useDashboard, type Dashboard } from './index.js';

export interface FaultyDashboard extends Dashboard {
  proxy: FaultyProxy;
  /** Waits until the labelled images of a collection are exactly these. */
  expectLabels(collection: string, expected: Record<string, string[]>): Promise<void>;
}

/** Like `useDashboard`, with every page behind a `FaultyProxy`. */
export function useFaultyDashboard(): FaultyDashboard {
  const dashboard = useDashboard() as FaultyDashboard;
  const { open } = dashboard;
  beforeAll(async () => void (dashboard.proxy = await startFaultyProxy(dashboard.server.url)));
  beforeEach(() => dashboard.allowErrors(/502/));
  afterAll(() => dashboard.proxy?.stop());
  dashboard.open = (path, options) => open(path, { url: dashboard.proxy.url, ...options });
  dashboard.expectLabels = (name, expected) =>
    waitUntil(async () => {
      const { collection } = await dashboard.server.api(
        `{ collection(name: "${name}") { images(filter: { unlabelled: false }) { nodes { key labels } } } }`,
      );
      expect(
        Object.fromEntries(collection.images.nodes.map(({ key, labels }: any) => [key, labels])),
      ).toEqual(expected);
    });
  return dashboard;
}
