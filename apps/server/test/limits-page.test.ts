import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { MAX_SWEEP } from '@kolmo/distance';
import { MAX_LEARNED_LABELS } from '../../../packages/analysis/src/learning/training-set.js';
import { MAX_CUTOFFS } from '../../../packages/evaluation/src/plan/checks.js';
import { MAX_KEPT_RESULTS } from '../../../packages/evaluation/src/plan/plan.js';
import * as imagingLimits from '../../../packages/imaging/src/base/limits.js';
import { MAX_PAGED } from '../../../packages/search/src/ranking/cursor.js';
import {
  MAX_BINARY_VECTOR_BYTES,
  MAX_LABEL_FILE_BYTES,
  MAX_VECTOR_TEXT_BYTES,
} from '../../../packages/tables/src/limits.js';
import { MAX_UNPACKED_BYTES } from '../../../packages/tables/src/workbook.js';
import { LIMITS } from '../src/platform/common/limits.js';

const SERVER_DESCRIPTIONS: Record<keyof typeof LIMITS, string> = {
  requestBytes: 'a GraphQL request',
  unannouncedRequestBytes: 'one without a `Content-Length`',
  anonymousRequestBytes: 'one without a key',
  jsonValues: 'values in its JSON',
  jsonContainers: 'objects and lists in its JSON',
  jsonDepth: 'nesting of its JSON',
  requestsAMinute: 'requests of one key in a minute',
  wrongKeysPerClient: 'wrong keys of one client in a minute',
  wrongKeysPerPeer: 'those of all clients of one proxy',
  wrongKeysPerProcess: 'those of all clients',
  socketMessageBytes: 'a WebSocket message',
  socketSubscriptions: 'subscriptions on a WebSocket',
  sessionDays: 'days that a session lasts',
  queryTokens: 'tokens',
  queryDepth: 'depth',
  queryFields: 'fields',
  rootFields: 'root fields',
  aliases: 'aliases',
  repeats: 'repeats of one field',
  queryCost: 'cost',
  inputDepth: 'nesting of an argument',
  pageSize: 'results on a page',
  nameCharacters: 'characters in a name, a label or a key prefix',
  keyBytes: "an image's key",
  labelsPerImage: 'labels on an image',
  metadataBytes: "an image's metadata",
  vectorDimensions: 'values in a vector',
  vectorSets: 'vector sets in a collection',
  exampleTextCharacters: 'characters in a text example',
  imagesPerRequest: 'images in one `putImages`',
  imagesPerCollection: 'images in a collection',
  imagesPerShardedCollection: 'images in a collection on shards',
  polygonVertices: 'vertices of an area on the map',
  rangesPerFilter: 'ranges in a filter',
  metadataValuesPerFilter: 'metadata values in a filter',
  examplesPerSearch: 'examples in a search',
  measuresPerPair: 'measures in `distances`',
  clusters: 'clusters',
  archiveBytes: 'an uploaded zip archive',
  factsPerStep: 'changes in one step that can be undone',
  metadataBytesPerStep: 'metadata changed in one such step',
  measuresPerRun: 'measures in a run',
  answersPerPage: 'queries on a page of a run',
  measuresPerPool: 'measures in a pool for judging',
  poolDepth: 'results of each measure in that pool',
  restorableDays: 'days in which a collection can be restored',
};

const PACKAGE_LIMITS = {
  'results that one search pages through': MAX_PAGED,
  'an image file': imagingLimits.MAX_FILE_BYTES,
  'its pixels': imagingLimits.MAX_PIXELS,
  'its samples, unpacked': imagingLimits.MAX_SAMPLE_BYTES,
  'its pages or frames': imagingLimits.MAX_PAGES,
  'channels that a view chooses': imagingLimits.MAX_SELECTED_CHANNELS,
  'its entries': imagingLimits.MAX_ZIP_ENTRIES,
  'its unpacked size, in times its own': imagingLimits.MAX_ZIP_RATIO,
  'unpacked size below which any ratio passes': imagingLimits.ZIP_RATIO_FREE_BYTES,
  'a label file or archive, also unpacked': MAX_LABEL_FILE_BYTES,
  'a workbook, unpacked': MAX_UNPACKED_BYTES,
  'a table of vectors, as text': MAX_VECTOR_TEXT_BYTES,
  'one as NPY, NPZ or Parquet, also unpacked': MAX_BINARY_VECTOR_BYTES,
  'labels that suggestions and tuning learn': MAX_LEARNED_LABELS,
  'the working size, in pixels a side': imagingLimits.WORKING_SIZES.max,
  'measures in a sweep': MAX_SWEEP,
  'cut-offs in a run': MAX_CUTOFFS,
  'results that a run keeps': MAX_KEPT_RESULTS,
};

test('docs/limits.md states the figures of the code, and no others', () => {
  const units: Record<string, number> = { '': 1, KB: 2 ** 10, MiB: 2 ** 20, MB: 1e6 };
  const page = readFileSync(new URL('../../../docs/limits.md', import.meta.url), 'utf8');
  const rows = [...page.matchAll(/^\| (.+?) +\| ([\d,]+) ?(\w*) +\|$/gm)];
  const stated = rows.map(([, what, figure, unit]) => [
    what,
    Number(figure.replaceAll(',', '')) * units[unit],
  ]);
  const shared = Object.entries(LIMITS).map(([name, figure]) => [
    SERVER_DESCRIPTIONS[name as keyof typeof LIMITS],
    figure,
  ]);
  expect(Object.fromEntries(stated)).toEqual({ ...Object.fromEntries(shared), ...PACKAGE_LIMITS });
});
