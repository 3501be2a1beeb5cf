import type { Database, Transaction } from './database.js';

export interface TransactionSequence {
  /** The open transaction. `restart` replaces it. */
  readonly tx: Transaction;
  /** Commits, lets the statements that wait for the connection run, and begins another transaction. */
  restart(): Promise<void>;
}

interface OpenTransaction {
  readonly tx: Transaction;
  commit(): Promise<void>;
  rollBack(): Promise<void>;
}

async function beginTransaction(db: Database): Promise<OpenTransaction> {
  const [begun, ended] = [Promise.withResolvers<Transaction>(), Promise.withResolvers<void>()];
  const closed = db.prisma.$transaction((tx) => {
    begun.resolve(tx);
    return ended.promise;
  });
  closed.catch(begun.reject);
  return {
    tx: await begun.promise,
    commit() {
      ended.resolve();
      return closed;
    },
    rollBack() {
      ended.reject(new Error('The transaction was rolled back.'));
      return closed.catch(() => {});
    },
  };
}

/** Runs `work` in consecutive transactions, each of which starts with `prepare`. An error rolls back only the last. */
export async function runTransactionSequence<Result>(
  db: Database,
  prepare: (tx: Transaction) => Promise<void>,
  work: (sequence: TransactionSequence) => Promise<Result>,
): Promise<Result> {
  let current = await beginTransaction(db);
  try {
    await prepare(current.tx);
    const result = await work({
      get tx() {
        return current.tx;
      },
      async restart() {
        await current.commit();
        current = await beginTransaction(db);
        await prepare(current.tx);
      },
    });
    await current.commit();
    return result;
  } catch (error) {
    await current.rollBack();
    throw error;
  }
}
