/**
 * Follows one source. File system events start imports of the changed paths alone. A network share sends no events for
 * other machines' writes, so a periodic listing is compared with the files seen before.
 */
import { stat } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { contains } from '@kolmo/imaging';
import type { AsyncSubscription } from '@parcel/watcher';
import type { Collection, Source } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { ACTIVE_STATES } from '../../platform/queue/job.js';
import { importJob, startImport } from '../imports/import-job.js';
import { readImagesAtPaths } from '../imports/repository.js';
import { isOnline } from '../imports/roots.js';
import { SettledPaths } from './settled-paths.js';

/** A file is imported once it has stayed the same for this long. */
const SETTLE_INTERVAL_MS = 750;
/** With more changed paths than this, a full import is cheaper. */
const MAX_CHANGED_PATHS = 5000;
/** A listing may take at most about this share of the time. */
const MAX_LISTING_SHARE = 0.1;
/** Finished imports of changed paths that have no report are deleted after this long. A camera starts thousands a day. */
const JOB_RETENTION_MS = 3_600_000;

export type WatchDependencies = Needs<'db' | 'importRoots' | 'jobs' | 'log'>;

export class SourceWatcher {
  readonly #changes = new SettledPaths();
  #subscription?: AsyncSubscription;
  /** The device and inode of the watched directory. A remount changes them, and ends the events. */
  #directoryId?: string;
  /** By path, each file's version when an import was last started for it. */
  #fileVersions?: Map<string, string>;
  /** Whether the last rescan found no image. Its import has then marked the source's images as missing. */
  #isOffline = false;
  /** The import that this watcher started last, until it is seen to have ended. */
  #jobId?: number;
  #rescanAt = 0;

  constructor(
    private readonly services: WatchDependencies,
    private readonly source: Source,
    private readonly rescanIntervalMs: number,
    private readonly signal: AbortSignal,
  ) {}

  /** Resolves after `signal` has aborted. */
  async run(): Promise<void> {
    do {
      await this.#checkSource().catch((err: unknown) => {
        if (!this.signal.aborted)
          this.services.log.warn({ err }, `Watching "${this.source.path}" failed. A rescan will catch up.`);
        this.#rescanAt = Math.max(this.#rescanAt, Date.now() + SETTLE_INTERVAL_MS * 10);
      });
    } while (await sleep(SETTLE_INTERVAL_MS, true, { signal: this.signal }).catch(() => false));
    await this.#subscription?.unsubscribe().catch(() => {});
  }

  async #checkSource(): Promise<void> {
    await this.#subscribe();
    if (this.#changes.size > MAX_CHANGED_PATHS) this.#requestRescan();
    const isRescanDue = Date.now() >= this.#rescanAt;
    if ((!isRescanDue && this.#changes.size === 0) || (await this.#isImporting())) return;
    await (isRescanDue ? this.#rescan() : this.#importChanges());
  }

  #requestRescan(): void {
    this.#changes.clear();
    this.#fileVersions = undefined;
    this.#rescanAt = 0;
  }

  async #subscribe(): Promise<void> {
    const { path } = this.source;
    const directoryId = await stat(path).then(
      ({ dev, ino }) => `${dev}:${ino}`,
      () => undefined,
    );
    if (directoryId === this.#directoryId) return;
    this.#directoryId = directoryId;
    this.#requestRescan();
    await this.#subscription?.unsubscribe().catch(() => {});
    this.#subscription = undefined;
    if (!directoryId) return;
    const { subscribe } = (await import('@parcel/watcher')).default;
    this.#subscription = await subscribe(await this.services.importRoots.require(path), (error, events) => {
      if (error) this.#requestRescan();
      else for (const event of events) this.#changes.add(event.path);
    });
  }

  /** After an import that did not succeed, the next rescan starts a full one. */
  async #isImporting(): Promise<boolean> {
    if (this.#jobId === undefined) return false;
    const job = await this.services.db.prisma.job.findUnique({
      where: { id: this.#jobId },
      select: { state: true },
    });
    if (job && ACTIVE_STATES.includes(job.state)) return true;
    if (job?.state !== 'SUCCEEDED') this.#fileVersions = undefined;
    this.#jobId = undefined;
    return false;
  }

  #readCollection(): Promise<Collection> {
    return this.services.db.prisma.collection.findUniqueOrThrow({ where: { id: this.source.collectionId } });
  }

  async #rescan(): Promise<void> {
    const { path } = this.source;
    const start = Date.now();
    const listing = await this.services.importRoots.listImages(path, this.signal).catch(() => undefined);
    this.signal.throwIfAborted();
    this.#rescanAt = Date.now() + Math.max(this.rescanIntervalMs, (Date.now() - start) / MAX_LISTING_SHARE);
    const [previous, current] = [
      this.#fileVersions,
      new Map(listing?.files.map((file) => [file.path, file.stamp])),
    ];
    const wasOffline = this.#isOffline;
    this.#isOffline = current.size === 0;
    if (this.#isOffline && wasOffline) return;
    const changedPaths = [...new Set([...current.keys(), ...(previous?.keys() ?? [])])].filter(
      (file) => current.get(file) !== previous?.get(file),
    );
    // A file behind a link has a path outside the directory, and only a full import knows its key.
    if (
      previous &&
      !this.#isOffline &&
      changedPaths.length <= MAX_CHANGED_PATHS &&
      changedPaths.every((file) => contains(path, file))
    ) {
      for (const file of changedPaths) this.#changes.addIfAbsent(file);
      return;
    }
    this.#jobId = (await startImport(this.services, await this.#readCollection(), { path })).id;
    this.#fileVersions = current;
  }

  async #importChanges(): Promise<void> {
    const { db, importRoots } = this.services;
    const { collectionId, path } = this.source;
    const settledPaths = await this.#changes.takeSettled();
    const changedPaths = settledPaths
      .map((changed) => relative(path, changed).split(sep).join('/'))
      .filter(Boolean);
    if (changedPaths.length === 0) return;
    // An empty mount point is an offline share, which only a full import recognises.
    if (!(await isOnline(path))) return this.#requestRescan();
    const collection = await this.#readCollection();
    const { files, skipped } = await importRoots.listImages(path, this.signal, changedPaths);
    for (const file of settledPaths) this.#fileVersions?.delete(file);
    for (const file of files) this.#fileVersions?.set(file.path, file.stamp);
    this.#isOffline &&= files.length === 0;
    if (
      files.length + skipped.length === 0 &&
      (await readImagesAtPaths(db, collection, this.source, changedPaths, [])).length === 0
    )
      return;
    this.#jobId = (await startImport(this.services, collection, { path, changedPaths })).id;
    await db.prisma.job.deleteMany({
      where: {
        collectionId,
        kind: importJob.name,
        input: { path: ['changedPaths'], array_contains: [] },
        state: 'SUCCEEDED',
        finishedAt: { lt: new Date(Date.now() - JOB_RETENTION_MS) },
        reports: { none: {} },
      },
    });
  }
}
