import { KolmoError } from '@kolmo/core';
import pg from 'pg';
import type { Connection } from './database.js';
import { explainMissingPrivilege, resolveSchema } from './schema.js';
import { listTlsOptions, TLS_PARAMETERS } from './tls.js';

/** How PostgreSQL lists Kolmo's connections. */
export const APPLICATION_NAME = 'kolmo';

const PROBE_TIMEOUT_MS = 10_000;
const CONNECT_TIMEOUT_MS = 30_000;

/**
 * Prisma's adapter sends and reads times as UTC, whatever the session's zone. The keepalives make PostgreSQL notice
 * within half a minute that a machine has vanished; by the system's default it would keep its locks for two hours.
 */
const SESSION_SETTINGS = `SET TIME ZONE 'UTC';
  SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4`;

/** A connection outside the pool, for session state: advisory locks and LISTEN. */
export async function openSession({ options }: pg.Pool): Promise<pg.Client> {
  const session = new pg.Client(options).on('error', () => {});
  await session.connect();
  await Promise.resolve(options.onConnect?.(session));
  return session;
}

/** The configurations to try, in order. Parameters that stayed in the URL would override their `ssl`. */
function listClientConfigs(address: string, parameters: URLSearchParams): pg.ClientConfig[] {
  const others = new URLSearchParams(parameters);
  for (const name of [...Object.keys(TLS_PARAMETERS), 'ssl', 'sslnegotiation']) others.delete(name);
  const connectionString = others.size > 0 ? `${address}?${others.toString()}` : address;
  const { host } = new pg.Client({ connectionString });
  const sslnegotiation = parameters.get('sslnegotiation') ?? undefined;
  return listTlsOptions(parameters, host).map(
    (ssl) => ({ connectionString, ssl, sslnegotiation }) as pg.ClientConfig,
  );
}

/** Connects with the first configuration that the server accepts. */
async function connectProbe(
  configs: pg.ClientConfig[],
): Promise<{ probe: pg.Client; config: pg.ClientConfig }> {
  const causes = new Set<string | undefined>();
  for (const config of configs) {
    const probe = new pg.Client({ ...config, connectionTimeoutMillis: PROBE_TIMEOUT_MS }).on(
      'error',
      () => {},
    );
    try {
      await probe.connect();
      return { probe, config };
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      if (configs.length === 1 || !message.includes('does not support SSL')) causes.add(message || code);
      if (message === 'timeout expired') break;
    }
  }
  throw new Error([...causes].join('; '));
}

function splitUrl(url: string): [address: string, parameters: URLSearchParams] {
  const [address, ...query] = url.split('?');
  return [address, new URLSearchParams(query.join('?'))];
}

/** The configuration with which the server at `url` accepts a connection. */
export async function findClientConfig(url: string): Promise<pg.ClientConfig> {
  const { probe, config } = await connectProbe(listClientConfigs(...splitUrl(url)));
  await probe.end();
  return config;
}

export async function openExternal(url: string): Promise<Connection> {
  const [address, parameters] = splitUrl(url);
  const { probe, config } = await Promise.try(() =>
    connectProbe(listClientConfigs(address, parameters)),
  ).catch(({ message }: Error) => {
    throw new KolmoError(
      'DATABASE_UNAVAILABLE',
      `Cannot connect to the database in DATABASE_URL (${message}). Correct it, or unset it to use the embedded database.`,
    );
  });
  let schema: string;
  try {
    const searchPath = parameters.get('search_path');
    if (searchPath) await probe.query("SELECT set_config('search_path', $1, false)", [searchPath]);
    schema = await resolveSchema(probe, parameters.get('schema') || undefined).catch(explainMissingPrivilege);
  } finally {
    await probe.end();
  }
  const pool = new pg.Pool({
    ...config,
    fallback_application_name: APPLICATION_NAME,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- pg awaits it, though its types do not say so
    onConnect: (client) =>
      client.query(`${SESSION_SETTINGS}; SET search_path TO ${pg.escapeIdentifier(schema)}`),
  });
  return { pool, schema, close: () => pool.end() };
}
