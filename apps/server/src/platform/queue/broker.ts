import { once } from 'node:events';
import { PgBoss, type Job } from 'pg-boss';
import type { Log } from '../common/log.js';
import type { Database } from '../database/database.js';
import type { NotificationBus } from '../database/notifications.js';
import { DEFAULT_SCHEMA, explainMissingPrivilege } from '../database/schema.js';

/** `signal` aborts when the lease is lost. `retryCount` counts the deliveries that crashed or threw. */
export type Message<Data> = Job<Data>;

const QUEUE_OPTIONS = {
  // Per key, at most one message is active and one is waiting. Sending another does nothing.
  policy: 'stately',
  // The shortest lease and the longest run that pg-boss allows.
  heartbeatSeconds: 10,
  expireInSeconds: 14 * 86_400,
  // Above MAX_CRASHES, since the delivery after the last crash reports the failure.
  retryLimit: 10,
  deleteAfterSeconds: 60,
};

/** pg-boss with one queue per kind of job or task. It leases each message, and redelivers it if its worker dies. */
export class MessageBroker {
  private constructor(
    private readonly boss: PgBoss,
    private readonly notifications: NotificationBus,
    private readonly log: Log,
    private readonly pollingIntervalSeconds: number,
  ) {}

  /** Call it under the startup lock. */
  static async open(
    db: Database,
    notifications: NotificationBus,
    log: Log,
    kinds: readonly { name: string }[],
  ): Promise<MessageBroker> {
    const boss = new PgBoss({
      db: { executeSql: (text, values) => db.pool.query(text, values) },
      // The owner of one schema may have no right to create another.
      ...(db.schema !== DEFAULT_SCHEMA && { schema: `"${db.schema}"`, createSchema: false }),
      // Each supervision pass expires leases. On the embedded database only a failed statement leaves one behind.
      superviseIntervalSeconds: db.embedded ? 20 : 5,
      monitorIntervalSeconds: 4,
      maintenanceIntervalSeconds: 3600,
      flowIntervalSeconds: 3600,
      schedule: false,
      registerInstance: false,
      openTelemetry: { enabled: false },
    });
    boss.on('error', (err) => log.warn({ err }, 'The job queue reported an error.'));
    await boss.start().catch(explainMissingPrivilege);
    // The embedded database has one process, so every lease in it is stale. `JobQueue.recover` sends new messages.
    if (db.embedded) await boss.deleteAllJobs();
    const queues = await boss.getQueues();
    for (const { name } of kinds) {
      if (queues.some((queue) => queue.name === name && queue.policy === QUEUE_OPTIONS.policy)) continue;
      // Format 1 used another policy, which pg-boss cannot change in place.
      await boss.deleteQueue(name);
      await boss.createQueue(name, QUEUE_OPTIONS);
    }
    // Workers are woken by notifications. Polling covers a lost one and an expired lease.
    return new MessageBroker(boss, notifications, log, db.embedded ? 10 : 3);
  }

  /** Messages with a lower `order` are delivered first. */
  async send(queue: string, messages: { key: number; order: number; data: object }[]): Promise<void> {
    await this.boss.insert(
      queue,
      messages.map(({ key, order, data }) => ({ singletonKey: String(key), priority: -order, data })),
    );
    this.notifications.send(`queue ${queue}`);
  }

  async deleteMessage({ name, id }: Message<unknown>): Promise<void> {
    await this.boss.deleteJob(name, id);
  }

  /** Handles up to `concurrency` messages at a time. Resolves once `stop` has aborted and the handlers have returned. */
  async consume<Data>(
    queue: string,
    concurrency: number,
    stop: AbortSignal,
    handleMessage: (message: Message<Data>) => Promise<void>,
  ): Promise<void> {
    const { boss, notifications, log, pollingIntervalSeconds } = this;
    const options = { pollingIntervalSeconds, heartbeatRefreshSeconds: 2, burstWhenBatchFull: true };
    const handleBatch = ([message]: Message<Data>[]): Promise<void> =>
      handleMessage(message).catch((err: unknown) => {
        log.warn({ err, queue }, 'A message was not handled, and will be delivered again.');
        throw err;
      });
    // With `localConcurrency`, pg-boss returns only the first worker's id, and `notifyWorker` needs each.
    const workerIds = await Promise.all(
      Array.from({ length: concurrency }, () => boss.work(queue, options, handleBatch)),
    );
    const unsubscribe = notifications.on(`queue ${queue}`, () => {
      for (const id of workerIds) boss.notifyWorker(id);
    });
    if (!stop.aborted) await once(stop, 'abort');
    unsubscribe();
    await boss.offWork(queue);
    // Other processes can fetch what was handed back only now that its key has no active message.
    notifications.send(`queue ${queue}`);
  }

  close(): Promise<void> {
    return this.boss.stop({ graceful: false });
  }
}
