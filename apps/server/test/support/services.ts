import { afterAll, beforeAll } from '@jest/globals';
import Fastify from 'fastify';
import { openServices } from '../../src/app/open-services.js';
import { withShutdown } from '../../src/platform/common/lifetime.js';
import type { Services } from '../../src/platform/dependencies/dependencies.js';
import { blankStore } from './store.js';

/** Opens the services on an empty store for one test file. Nothing listens, and no job runs. */
export function useServices(options: { embedded?: boolean } = {}): Services {
  const services = {} as Services;
  let close: () => Promise<void>;
  beforeAll(async () => {
    ({ close } = await withShutdown(async (defer) => {
      const { dataDir, databaseUrl, remove } = await blankStore(options);
      defer(remove);
      const storeOptions = { dataDir, databaseUrl, allowImport: [] };
      const opened = await openServices(storeOptions, Fastify().log, defer, async () => 'unused-admin-key');
      return Object.assign(services, opened.services);
    }));
  });
  afterAll(() => close());
  return services;
}
