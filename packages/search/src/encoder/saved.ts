/**
 * A sketch space as chunks of bytes: a header in JSON, the projection, the copy codes, then the index. It is derived
 * data, so one of another version is rebuilt instead of read.
 */
import { serialize } from 'node:v8';
import { signatureMeasure } from '../features/signature.js';
import { PROJECTION_VERSION } from './projection.js';
import { SketchSpace, type Calibration, type IndexDependencies } from './sketch-space.js';

// The projection is in V8's wire format, whose version is the prefix of every serialised value.
const VERSION = `${signatureMeasure.feature.key} ${PROJECTION_VERSION} ${serialize(0).toString('hex')}`;

export interface SpaceState {
  readonly space: SketchSpace;
  /** How many images were added, replaced or removed since the projection was fitted. */
  readonly changeCount: number;
}

/** The names are part of the saved format. */
interface Header {
  readonly version: string;
  readonly digest: string;
  readonly fittedTo: number;
  readonly changes: number;
  readonly rows: number;
  readonly calibration: Calibration;
  readonly copyChunkCount: number;
}

export type SavedChunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export function saveSpace({ space, changeCount }: SpaceState): Iterable<Uint8Array> {
  const { index, projection, digest, sampleSize, calibration } = space;
  const copyChunks = space.copyIndex.exportChunks();
  const header: Header = {
    version: VERSION,
    digest,
    fittedTo: sampleSize,
    changes: changeCount,
    rows: index.size,
    calibration,
    copyChunkCount: copyChunks.length,
  };
  // Outside the generator, so that the chunks are of the same moment as the header.
  const indexChunks = index.exportChunks();
  return (function* () {
    yield Buffer.from(JSON.stringify(header));
    yield Buffer.from(projection.bytes);
    yield* copyChunks;
    yield* indexChunks;
  })();
}

/** Each chunk is consumed before the next is read. */
export async function restoreSpace(
  dependencies: IndexDependencies,
  chunks: SavedChunks,
): Promise<SpaceState | undefined> {
  let header: Header | undefined;
  let space: SketchSpace | undefined;
  let copyChunkCount = 0;
  for await (const chunk of chunks) {
    if (!header) {
      header = JSON.parse(new TextDecoder().decode(chunk)) as Header;
      if (header.version !== VERSION) return undefined;
    } else if (!space) {
      space = new SketchSpace(dependencies, chunk, header.digest, header.fittedTo, header.calibration);
      space.index.reserve(header.rows);
      space.copyIndex.reserve(header.rows);
    } else if (copyChunkCount++ < header.copyChunkCount) {
      space.copyIndex.importChunk(chunk);
    } else {
      await space.index.importChunk(chunk);
    }
  }
  return header && space && { space, changeCount: header.changes };
}
