import type { View } from '@kolmo/imaging';
import type { Entry, VectorWrite } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Transaction } from '../../platform/database/database.js';

/** A transaction on a locked collection, and the image changes made in it. */
export interface Change {
  readonly tx: Transaction;
  readonly collection: Collection;
  /** `view` is the one that `signature` was made under. Without them, the index loads the signature. */
  readonly put: (Entry & { added: boolean; signature?: Uint8Array; view?: View })[];
  readonly removed: number[];
  readonly vectorWrites: VectorWrite[];
  /** Set when vector sets were created, changed or deleted, or files have moved or come back. */
  featuresChanged: boolean;
}
