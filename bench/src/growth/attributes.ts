/** A row for each sort, filter and facet of the gallery, and for the audit that some of them read. */
import assert from 'node:assert/strict';
import { seededRandom } from '@kolmo/distance';
import { inspectionMeasure } from '@kolmo/imaging';
import { connect, type StoreOptions } from '@kolmo/server/database';
import { splitIntoBatches } from '@kolmo/core';
import { range } from '../common/harness.js';
import { IN, type Session } from './session.js';

const PAGE_SIZE = 20;
const DAY_MS = 24 * 60 * 60 * 1000;

const FILTERS = {
  nameContains: '"77"',
  formats: '["jpeg"]',
  cameras: '["camera 1"]',
  capturedAt: '{ from: "2024-03", to: "2024-05" }',
  addedAt: '{ from: "2020" }',
  ranges: '[{ attribute: SHARPNESS, min: 0.55 }, { attribute: BYTE_SIZE, min: 1000 }]',
  issues: '[BLURRY]',
  outlier: 'false',
  conflictingLabels: 'false',
  metadataValues: '[{ path: ["site"], anyOf: ["site 0", "site 1"] }]',
  metadataDates: '[{ path: ["day"], from: "2024-03" }]',
};

/**
 * Stores the inspections that an import would have, and metadata. The generated photos have no EXIF and no issues, so
 * the values are seeded. The server must be stopped.
 */
export async function fillAttributes(store: StoreOptions): Promise<void> {
  const connection = await connect(store);
  const { pool } = connection;
  const random = seededRandom(1);
  const createInspection = (): object => ({
    sharpness: random() < 0.05 ? 0.3 : 0.5 + 0.1 * random(),
    brightness: random(),
    shadowLevel: 0.1 * random(),
    highlightLevel: 1 - 0.1 * random(),
    clippedShare: 0,
    information: 6 + random(),
    appearance: range(19).map(() => Number(random().toFixed(2))),
    width: 256,
    height: 192,
    capturedAt: new Date(Date.UTC(2024, 0) + 365 * DAY_MS * random()).toISOString().slice(0, 19),
    camera: `camera ${Math.floor(5 * random())}`,
  });
  try {
    const { rows } = await pool.query<{ hash: string }>('SELECT DISTINCT hash FROM "Image" ORDER BY hash');
    for (const batch of splitIntoBatches(rows, 5000)) {
      await pool.query(
        `INSERT INTO "Feature" (hash, key, view, bytes) SELECT hash, $1, '', convert_to(text, 'UTF8')
        FROM json_to_recordset($2) AS r(hash text, text text)`,
        [
          inspectionMeasure.feature.key,
          JSON.stringify(batch.map(({ hash }) => ({ hash, text: JSON.stringify(createInspection()) }))),
        ],
      );
    }
    await pool.query(
      `UPDATE "Image" SET metadata = jsonb_build_object('site', 'site ' || id % 10, 'day', date '2024-01-01' + id % 365)`,
    );
    await pool.query('VACUUM ANALYZE');
  } finally {
    await connection.close();
  }
}

/** So that a new key gets its row without a change here. */
async function listEnumValues(session: Session, type: string): Promise<string[]> {
  const { enumValues } = await session.ask<{ enumValues: { name: string }[] }>(
    `{ __type(name: "${type}") { enumValues { name } } }`,
  );
  return enumValues.map(({ name }) => name);
}

export async function measureAttributeRows(session: Session): Promise<void> {
  const { watch, keys } = session;
  await session.ask(
    `mutation { labelImages(${IN}, images: { filter: { keyPrefix: "class 1" } }, add: ["one"]) { id } }`,
  );
  await watch.all('the first audit', async () => {
    // A request waits for a job only for a while.
    while (
      (await session.read<{ auditedCount: number }>('audit { auditedCount }')).auditedCount < keys.length
    )
      await session.waitForJobs();
  });
  await session.waitForJobs();
  await watch.scan('the counts of the audit', () =>
    session.read('audit { outlierCount conflictCount issues { count } }'),
  );
  const readPage = async (args: string, fields = ''): Promise<void> => {
    const page = await session.read<{ nodes: unknown[] }>(
      `images(first: ${PAGE_SIZE}, ${args}) { ${fields} nodes { key } }`,
    );
    assert(page.nodes.length > 0, args);
  };
  for (const key of await listEnumValues(session, 'ImageSortKey'))
    await watch.scan(`sort by \`${key}\``, () =>
      readPage(`sort: { by: ${key}, descending: true, path: ["day"] }`),
    );
  for (const [name, value] of Object.entries(FILTERS))
    await watch.scan(`filter by \`${name}\`, with the count`, () =>
      readPage(`filter: { ${name}: ${value} }`, 'totalCount'),
    );
  for (const key of await listEnumValues(session, 'FacetKey')) {
    await watch.scan(`the facet \`${key}\``, async () =>
      assert((await session.read<unknown[]>(`facet(by: ${key}, path: ["site"]) { count }`)).length > 0, key),
    );
  }
}
