import { writeFile } from 'node:fs/promises';
import { rebuildIfOutdated } from '../modules/administration/rebuild-job.js';
import { discardIncompleteEdits } from '../modules/history/undo-repository.js';
import { renditionRoute } from '../modules/images/rendition-route.js';
import { importAtStart } from '../modules/imports/startup-import.js';
import { readLatestScores } from '../modules/monitoring/series.js';
import { resolveAdminKey } from '../platform/auth/admin-key.js';
import { invalidInput } from '../platform/common/errors.js';
import { configureGarbageCollector, shrinkHeapWhenIdle } from '../platform/common/garbage-collection.js';
import { withShutdown } from '../platform/common/lifetime.js';
import { getAddressPath } from '../platform/common/paths.js';
import { getPublicUrl } from '../platform/common/public-url.js';
import { withStartupLock } from '../platform/database/locks.js';
import { createApp } from '../platform/http/app.js';
import { createDrainFunction, listen, type Address } from '../platform/http/listen.js';
import { addRoutes } from '../platform/http/routes.js';
import { readBucketSettings } from '../platform/storage/bucket-settings.js';
import { startBackground } from './background.js';
import { openServices, type ServiceOptions } from './open-services.js';
import { FILE_ROUTES, schema } from './schema.js';

export interface ServerOptions extends ServiceOptions, Address {
  /** Directories that are allowed, get a collection each, and are imported at every start. */
  importDirs: string[];
  /** Like `importDirs`, and their changes are imported as they happen. */
  watchDirs?: string[];
  /** Unset, one is generated and kept in `dataDir`. */
  adminKey?: string;
  /** False leaves jobs to other processes. */
  jobs?: boolean;
}

export interface Server {
  url: string;
  /** Opens the dashboard and signs in. The key is in the URL fragment, which browsers do not send. */
  signInUrl: string;
  adminKey: string;
  /** Drains in-flight requests, releases running jobs, and closes the database. */
  close(): Promise<void>;
}

function checkSetup({ jobs, databaseUrl, adminKey }: ServerOptions): void {
  if (jobs === false && !databaseUrl)
    throw invalidInput('No worker can open the embedded database. Set DATABASE_URL, or leave out --no-jobs.');
  if (databaseUrl && readBucketSettings() && !adminKey?.trim()) {
    throw invalidInput(
      'With DATABASE_URL and KOLMO_S3_BUCKET, set KOLMO_ADMIN_KEY too, the same on every replica. Each would otherwise make a key that the others refuse.',
    );
  }
}

/** Resolves once queries can be served. Imports continue in the background. */
export function startServer(options: ServerOptions): Promise<Server> {
  return withShutdown(async (defer) => {
    checkSetup(options);
    configureGarbageCollector();
    defer(shrinkHeapWhenIdle());
    const { watchDirs = [] } = options;
    const app = createApp(options);
    const { services, adminKey } = await openServices(
      { ...options, allowImport: [...options.allowImport, ...options.importDirs, ...watchDirs] },
      app.log,
      defer,
      (dataDir) => resolveAdminKey(dataDir, options.adminKey),
    );
    const { db } = services;

    await withStartupLock(db, async () => {
      await discardIncompleteEdits(db);
      for (const collection of await db.prisma.collection.findMany({ where: { deletedAt: null } })) {
        await rebuildIfOutdated(services, collection);
      }
      await importAtStart(services, options.importDirs, watchDirs);
    });

    defer(createDrainFunction(app));
    await addRoutes(app, services, {
      schema,
      fileRoutes: FILE_ROUTES,
      readRunScores: () => readLatestScores(db),
    });
    renditionRoute(app, services);
    const url = await listen(app, options);
    const { origin = url, basePath } = getPublicUrl();
    await writeFile(getAddressPath(services.dataDir), url + basePath);
    defer(startBackground(services, { queries: true, jobs: options.jobs ?? true }));
    return { url, signInUrl: `${origin}${basePath}/#key=${encodeURIComponent(adminKey)}`, adminKey };
  });
}
