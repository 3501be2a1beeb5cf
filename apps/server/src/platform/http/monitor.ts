import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Kind, type OperationDefinitionNode } from 'graphql';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { getRequestCredential } from '../auth/credentials.js';
import { requireRole, requireWholeServer } from '../auth/viewer.js';
import type { Services } from '../dependencies/dependencies.js';
import { getCaller, identifyCaller } from './caller.js';
import { addProbes } from './probes.js';

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];

export type RunScoreReader = () => Promise<
  { series: number; measure: string; metric: string; value: number }[]
>;

/** Request logging, metrics and probes. No metric label contains the name of a collection, an image or a label. */
export class Monitor {
  readonly #registry = new Registry();
  readonly #notes = new WeakMap<FastifyRequest, { field?: string; code?: string }>();
  readonly #seconds = new Histogram({
    name: 'kolmo_request_duration_seconds',
    help: 'The time taken to answer, by route, first GraphQL root field and HTTP status.',
    labelNames: ['route', 'field', 'status'],
    buckets: SECONDS,
    registers: [this.#registry],
  });
  readonly #failures = new Counter({
    name: 'kolmo_errors_total',
    help: 'Answers with an error, by its code.',
    labelNames: ['code'],
    registers: [this.#registry],
  });
  readonly #databaseUp = this.#gauge('database_up', 'Whether the database answered this scrape.');
  readonly #collections = this.#gauge('collections', 'Collections that are not deleted.');
  readonly #images = this.#gauge('images', 'Images in those collections.');
  readonly #jobs = this.#gauge('jobs', 'Jobs, by kind and state.', ['kind', 'state']);
  readonly #runScores = this.#gauge('run_score', 'The latest figures of each scheduled run.', [
    'series',
    'measure',
    'metric',
  ]);
  readonly #sockets = this.#gauge('websockets', 'Open WebSockets.');

  constructor(app: FastifyInstance, services: Services, readRunScores: RunScoreReader) {
    const { access, db } = services;
    collectDefaultMetrics({ register: this.#registry, eventLoopMonitoringPrecision: 100 });
    app.addHook('onResponse', (_, reply, done) => {
      this.#record(reply);
      done();
    });
    addProbes(app, db);
    app.get('/metrics', async (request, reply) => {
      const { viewer } = await identifyCaller(access, request, getRequestCredential(access, request));
      requireWholeServer(requireRole(viewer, 'reader'));
      this.#sockets.set(app.websocketServer.clients.size);
      this.#databaseUp.set(
        await this.#count(services, readRunScores).then(
          () => 1,
          () => 0,
        ),
      );
      reply.type(this.#registry.contentType).header('cache-control', 'no-store');
      return this.#registry.metrics();
    });
  }

  /** `operation` must be valid, so that the field's name is one of the schema's. */
  noteOperation(request: FastifyRequest, { selectionSet }: OperationDefinitionNode): void {
    const field = selectionSet.selections.find((selection) => selection.kind === Kind.FIELD);
    this.#notes.set(request, { field: field?.name.value });
  }

  noteFailure(request: FastifyRequest, code: string): void {
    this.#notes.set(request, { ...this.#notes.get(request), code });
  }

  #gauge(name: string, help: string, labelNames: string[] = []): Gauge {
    return new Gauge({ name: `kolmo_${name}`, help, labelNames, registers: [this.#registry] });
  }

  async #count({ db: { prisma } }: Services, readRunScores: RunScoreReader): Promise<void> {
    const live = await prisma.collection.aggregate({
      where: { deletedAt: null },
      _count: true,
      _sum: { imageCount: true },
    });
    const jobs = await prisma.job.groupBy({ by: ['kind', 'state'], _count: true });
    const scores = await readRunScores();
    this.#runScores.reset();
    for (const { value, ...labels } of scores) this.#runScores.set(labels, value);
    this.#collections.set(live._count);
    this.#images.set(live._sum.imageCount ?? 0);
    this.#jobs.reset();
    for (const { kind, state, _count } of jobs) this.#jobs.set({ kind, state }, _count);
  }

  #record({ request, statusCode: status, elapsedTime }: FastifyReply): void {
    const { field, code } = this.#notes.get(request) ?? {};
    this.#seconds.observe(
      { route: request.routeOptions.url ?? '', field: field ?? '', status },
      elapsedTime / 1000,
    );
    if (code) this.#failures.inc({ code });
    const [path] = request.url.split('?', 1);
    const { method, ip: address } = request;
    const key = getCaller(request).viewer?.name;
    const milliseconds = Math.round(elapsedTime);
    request.log.info(
      { method, path, field, status, code, key, address, milliseconds },
      'A request was answered.',
    );
  }
}
