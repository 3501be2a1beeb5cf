import { randomUUID } from 'node:crypto';
import Fastify, { LogController, type FastifyInstance } from 'fastify';
import { invalidInput } from '../common/errors.js';
import { getPublicUrl, stripBasePath } from '../common/public-url.js';
import { createRedactor, type Secrets } from '../common/redact.js';
import { DEFAULT_LOG_LEVEL, LOG_LEVELS, setting } from '../common/settings.js';

function logLevel(): string {
  const level = setting('KOLMO_LOG_LEVEL')?.trim().toLowerCase() || DEFAULT_LOG_LEVEL;
  if (LOG_LEVELS.includes(level)) return level;
  throw invalidInput(
    `Expected one of ${LOG_LEVELS.join(', ')} for KOLMO_LOG_LEVEL, but received "${level}".`,
  );
}

/** Creates the Fastify instance without routes, and its logger: JSON lines on standard error. */
export function createApp(secrets: Secrets): FastifyInstance {
  const redact = createRedactor(secrets);
  const { basePath } = getPublicUrl();
  return Fastify({
    rewriteUrl: basePath ? ({ url = '/' }) => stripBasePath(url, basePath) : undefined,
    logger: {
      level: logLevel(),
      formatters: { level: (level) => ({ level }) },
      timestamp: () => `,"time":"${new Date().toISOString()}"`,
      stream: { write: (line) => void process.stderr.write(redact(line)) },
    },
    // One log line replaces Fastify's two, which include the query string.
    logController: new LogController({ disableRequestLogging: true }),
    genReqId({ headers }) {
      const input = headers['x-request-id'];
      return typeof input === 'string' && /^[\w.-]{1,64}$/.test(input) ? input : randomUUID();
    },
  });
}
