/** Requests that are each just past a limit of docs/limits.md. */
import { deflateRawSync } from 'node:zlib';
import type { KolmoError } from '@kolmo/core';
import { MAX_SWEEP } from '@kolmo/distance';
import { WORKING_SIZES } from '@kolmo/imaging';
import { LIMITS } from '@kolmo/server/limits';
import { ALLOWED_PROBES } from './allowed-probes.js';
import { FILE_PROBES } from './file-probes.js';
import { COLLECTION, createKey, follow, picture } from './fixture.js';
import { LARGE_PROBES } from './large-probes.js';
import { counted, IN, past, post, probe, put, query, spaces, variable, type Probe } from './probe.js';
import { TABLE_PROBES } from './table-probes.js';

/** The server's KOLMO_RATE_LIMIT. A slow machine could not answer the default in a minute. */
export const RATE = 1000;

const search = (more: string): string => `{ similar(${IN}, to: { key: "0" }, ${more}) { exact } }`;
const pool = (measures: string[], depth: number): string =>
  `{ judgementPool(${IN}, query: "0", measures: ${JSON.stringify(measures)}, depth: ${depth}) { __typename } }`;
const nested = (depth: number): string => `${'['.repeat(depth)}${']'.repeat(depth)}`;
const REPORTS = past(125, (at) => `r${at}: skipped(first: $first) { nodes { path reason } }`).join(' ');

export const PROBES: Probe[] = [
  probe('request bytes, announced', /256 MB/, (server) =>
    post(server, '/graphql', ['{'], { 'content-length': LIMITS.requestBytes + 1 }),
  ),
  counted('request bytes, streamed', LIMITS.unannouncedRequestBytes, (most, server) =>
    post(server, '/graphql', spaces(most + 1)),
  ),
  probe('request bytes without a key', /^UNAUTHENTICATED/, (server) =>
    post(server, '/graphql', spaces(LIMITS.anonymousRequestBytes + 1), { authorization: '' }),
  ),
  variable('JSON values', LIMITS.jsonValues, (most) => `[${'0,'.repeat(most - 1)}0]`),
  variable('JSON objects and lists', LIMITS.jsonContainers, (most) => `[${'{},'.repeat(most - 3)}{}]`),
  variable('JSON depth', LIMITS.jsonDepth, (most) => nested(most - 1)),
  query('tokens', LIMITS.queryTokens, (most) => `{ viewer(x: [${'1 '.repeat(most)}]) }`),
  query('depth', LIMITS.queryDepth, (most) => `${'{ a '.repeat(most + 1)}${'}'.repeat(most + 1)}`),
  query(
    'fields',
    LIMITS.queryFields,
    (most) => `{ viewer { ${past(most - 1, (at) => `f${at}`).join(' ')} } }`,
  ),
  query(
    'root fields',
    LIMITS.rootFields,
    (most) => `{ ${past(most, (at) => `a${at}: __typename`).join(' ')} }`,
  ),
  query(
    'aliases',
    LIMITS.aliases,
    (most) => `{ viewer { ${past(most, (at) => `a${at}: name`).join(' ')} } }`,
  ),
  query('repeats', LIMITS.repeats, (most) => `{ viewer { ${'name '.repeat(most + 1)} } }`),
  counted('cost', LIMITS.queryCost, (_, server) =>
    server.ask(`query ($first: Int) { job(id: 1) { ${REPORTS} } }`, { first: 987 }),
  ),
  counted('cost, by WebSocket', LIMITS.queryCost, (_, server) =>
    follow(server, {
      query: `subscription ($first: Int) { job(id: 1) { ${REPORTS} } }`,
      variables: { first: 987 },
    }),
  ),
  probe('WebSocket message', /^1009/, (server) =>
    follow(server, { query: ' '.repeat(LIMITS.socketMessageBytes + 1) }),
  ),
  counted('subscriptions', LIMITS.socketSubscriptions, async (most, server) => {
    const { startExactScan: job } = await server.ask<{ startExactScan: { id: string } }>(
      `mutation { startExactScan(${IN}, to: { key: "0" }) { id } }`,
    );
    await follow(server, { query: `subscription { job(id: ${job.id}) { state } }` }, { times: most + 1 });
  }),
  query('page size', LIMITS.pageSize, (most) => search(`first: ${most + 1}`)),
  query(
    'name',
    LIMITS.nameCharacters,
    (most) => `mutation { createCollection(name: "${'n'.repeat(most + 1)}") { id } }`,
  ),
  put("an image's key", LIMITS.keyBytes, (most) => ({ key: 'k'.repeat(most + 1) })),
  put("a label's name", LIMITS.nameCharacters, (most) => ({ labels: ['l'.repeat(most + 1)] })),
  put('labels on an image', LIMITS.labelsPerImage, (most) => ({ labels: past(most, String) })),
  put('metadata', LIMITS.metadataBytes, (most) => ({ metadata: { a: 'm'.repeat(most - 7) } })),
  put('nesting of an argument', LIMITS.inputDepth, (most) => ({
    metadata: JSON.parse(nested(most + 1)) as unknown,
  })),
  counted('images in a request', LIMITS.imagesPerRequest, (most, server) =>
    server.ask(`mutation ($images: [ImageInput!]!) { putImages(${IN}, images: $images) { key } }`, {
      images: past(most, (at) => ({ key: `many ${at}`, base64: picture(at) })),
    }),
  ),
  counted('vector', LIMITS.vectorDimensions, (most, server) =>
    server.ask(`mutation ($vector: [Float!]!) { putVector(${IN}, key: "0", vector: $vector) { key } }`, {
      vector: past(most, Number),
    }),
  ),
  query(
    'working size',
    WORKING_SIZES.max,
    (most) => `mutation { setView(${IN}, view: { size: ${most + 1} }) { id } }`,
  ),
  probe('every measure option', /^INVALID_OPTION/, async (server) => {
    const { measures } = await server.ask<{
      measures: { name: string; options: { name: string; range?: { max: number } }[] }[];
    }>('{ measures { name options { name range { max } } } }');
    let refusal: KolmoError | undefined;
    for (const { name, options } of measures) {
      for (const { name: option, range } of options) {
        if (!range) continue;
        const spec = `${name}:${option}=${range.max + 1}`;
        refusal = await server.ask(search(`measure: "${spec}"`)).then(
          () => undefined,
          (error: KolmoError) => error,
        );
        if (!refusal?.message.includes(`to ${range.max}`))
          throw new Error(`${spec} was not refused by its range.`);
      }
    }
    if (refusal) throw refusal;
  }),
  query('sweep', MAX_SWEEP, (most) => {
    const sweep = `rgb:metric=mp,p=${past(most, (at) => 1 + at / 1000).join('|')}`;
    return `mutation { startEvaluation(${IN}, measures: ["${sweep}"]) { id } }`;
  }),
  query('measures in a run', 200, (most) => {
    const measures = past(most, (at) => `random:seed=${at}`);
    return `mutation { startEvaluation(${IN}, measures: ${JSON.stringify(measures)}) { id } }`;
  }),
  query(
    'cut-offs',
    50,
    (most) =>
      `mutation { startEvaluation(${IN}, measures: ["auto"], cutoffs: [${past(most, (at) => at + 1).join()}]) { id } }`,
  ),
  query('examples', 100, (most) => search(`like: [${'{ key: "1" } '.repeat(most)}]`)),
  query('ranges', 100, (most) =>
    search(`filter: { metadataRanges: [${'{ path: ["a"], min: 0 } '.repeat(most + 1)}] }`),
  ),
  query(
    'measures for a pair',
    50,
    (most) =>
      `{ distances(${IN}, from: "0", to: "1", measures: [${past(most, (at) => `"random:seed=${at}"`).join()}]) { __typename } }`,
  ),
  query('clusters', 200, (most) => `{ clusters(${IN}, count: ${most + 1}) { __typename } }`),
  query('measures in a pool', 10, (most) =>
    pool(
      past(most, (at) => `random:seed=${at}`),
      1,
    ),
  ),
  query('depth of a pool', 100, (most) => pool(['auto'], most + 1)),
  probe('results paged through', /^INVALID_CURSOR/, (server) =>
    server.ask(search(`after: "${deflateRawSync(new Uint32Array(4_000_001)).toString('base64url')}"`)),
  ),
  counted('queries on a page of a run', 100, async (most, server) => {
    const { run } = await server.ask<{ run: { id: string; job: { id: string } } }>(
      `mutation { run: startEvaluation(${IN}, measures: ["auto"]) { id job { id } } }`,
    );
    await server.finish(run.job.id);
    const page = `results { answers(first: ${most + 1}) { totalCount } }`;
    await server.ask(`{ collection(name: "${COLLECTION}") { run(id: ${run.id}) { ${page} } } }`);
  }),
  ...LARGE_PROBES,
  ...FILE_PROBES,
  ...TABLE_PROBES,
  ...ALLOWED_PROBES,
  counted('request rate', RATE, async (most, server) => {
    const key = await createKey(server, 'eager', 'READER');
    let left = most + 1;
    const ask = async (): Promise<void> => {
      while (left-- > 0) await server.ask('{ __typename }', {}, key);
    };
    await Promise.all(Array.from({ length: 16 }, ask));
  }),
];
