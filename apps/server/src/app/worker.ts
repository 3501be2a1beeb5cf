import { invalidInput } from '../platform/common/errors.js';
import { configureGarbageCollector } from '../platform/common/garbage-collection.js';
import { withShutdown } from '../platform/common/lifetime.js';
import { randomKey } from '../platform/common/secrets.js';
import { createApp } from '../platform/http/app.js';
import { createDrainFunction, listen, type Address } from '../platform/http/listen.js';
import { addProbes } from '../platform/http/probes.js';
import { startBackground } from './background.js';
import { openServices, type ServiceOptions } from './open-services.js';

export type WorkerOptions = ServiceOptions & Address;

/** Starts a process that runs jobs and tasks, and serves only the probes. Closing it releases its jobs. */
export function startWorker(options: WorkerOptions): Promise<{ url: string; close(): Promise<void> }> {
  return withShutdown(async (defer) => {
    if (!options.databaseUrl)
      throw invalidInput(
        "A worker cannot share the embedded database. Set DATABASE_URL to the servers' Postgres.",
      );
    configureGarbageCollector();
    const app = createApp(options);
    // A worker accepts no requests, so its admin key is random and discarded.
    const { services } = await openServices(options, app.log, defer, () => Promise.resolve(randomKey()));
    defer(createDrainFunction(app));
    addProbes(app, services.db);
    const url = await listen(app, options);
    defer(startBackground(services, { queries: false, jobs: true }));
    return { url };
  });
}
