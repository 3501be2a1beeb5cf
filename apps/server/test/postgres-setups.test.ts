import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectSocket, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { promisify } from 'node:util';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { connect } from '../src/platform/database/database.js';
import { kolmo } from './support/cli.js';
import { colours, writeFiles } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { blankStore, POSTGRES, type Store } from './support/store.js';

const isInstalled = (program: string) => !spawnSync(program, ['--help']).error;

async function runSql(url: string, statement: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

(POSTGRES ? describe : describe.skip)('an external PostgreSQL', () => {
  let store: Store;
  let user: string;
  let servers: TestServer[];
  beforeEach(async () => {
    [store, servers, user] = [await blankStore(), [], `kolmo_${randomUUID().slice(0, 8)}`];
    await runSql(POSTGRES!, `CREATE ROLE ${user} LOGIN PASSWORD 'secret'`);
  });
  afterEach(async () => {
    for (const server of servers) await server.kill();
    await store.remove();
    await runSql(POSTGRES!, `DROP ROLE ${user}`);
  });

  const buildUrl = (parts: Partial<URL>) => Object.assign(new URL(store.databaseUrl!), parts).href;
  const administer = (statement: string) => runSql(store.databaseUrl!, statement);
  function startServer(parts: Partial<URL>, dataDirectory = 'data') {
    const dataDir = join(store.folder, dataDirectory);
    servers.push(TestServer.on({ ...store, dataDir, databaseUrl: buildUrl(parts) }));
    return servers.at(-1)!.start();
  }
  async function expectWorkingStore(server: TestServer) {
    const directory = await writeFiles(join(store.folder, 'photos'), colours(4));
    const job = await server.importFolder(await server.createCollection('photos'), directory);
    expect(job.state).toBe('SUCCEEDED');
    expect((await server.similar('photos', { key: 'red/0.ppm' })).keys[0]).toBe('red/3.ppm');
    expect(server.log).toBe('');
  }
  const listSchemas = async () =>
    (await administer("SELECT schemaname FROM pg_tables WHERE tablename = 'Image' ORDER BY 1")).map(
      ({ schemaname }) => schemaname,
    );

  test('a user that owns only the schema of its name can use it', async () => {
    const login = { username: user, password: 'secret' };
    await administer('REVOKE CREATE ON SCHEMA public FROM PUBLIC');
    await expect(startServer(login)).rejects.toMatchObject({
      code: 'DATABASE_UNSUITABLE',
      message: expect.stringContaining('permission denied for schema public'),
    });
    await administer(`CREATE SCHEMA AUTHORIZATION ${user}`);
    await expectWorkingStore(await startServer(login));
    expect(await listSchemas()).toEqual([user]);
  });

  test('stores in several schemas work side by side, and a backup moves between schemas', async () => {
    await administer('CREATE SCHEMA by_options; CREATE SCHEMA by_path');
    const searches = ['schema=My-Schema', 'options=-c%20search_path%3Dby_options', 'search_path=by_path'];
    for (const [index, search] of searches.entries())
      await expectWorkingStore(await startServer({ search }, `data-${index}`));
    for (const server of servers) await server.stop();

    const file = join(store.folder, 'backup.tar');
    const target = {
      ...store,
      dataDir: join(store.folder, 'data'),
      databaseUrl: buildUrl({ search: 'schema=copy' }),
    };
    expect(await kolmo('backup', file, servers[0].store)).toMatch(/^0 /);
    expect(await kolmo('restore', file, target)).toMatch(/^0 /);
    const copy = await startServer({ search: 'schema=copy' });
    expect(Object.keys(await copy.labels('photos'))).toHaveLength(4);
    expect(await listSchemas()).toEqual(['My-Schema', 'by_options', 'by_path', 'copy']);
  });

  test('a store in public is not hidden by a later schema or by ?schema=', async () => {
    const first = await startServer({});
    await first.createCollection('existing');
    await first.stop();
    await administer('CREATE SCHEMA AUTHORIZATION CURRENT_USER');
    expect(await (await startServer({})).labels('existing')).toEqual({});
    await expect(startServer({ search: 'schema=other' })).rejects.toThrow(/tables are in "public"/);
    await expect(startServer({ search: 'search_path=absent' })).rejects.toThrow(
      /No schema on .* search_path/,
    );
  });

  test.each(['LATIN1', 'SQL_ASCII'])('the encoding %s is refused', async (encoding) => {
    await administer(`CREATE DATABASE ${user} ENCODING ${encoding} LOCALE 'C' TEMPLATE template0`);
    try {
      await expect(startServer({ pathname: `/${user}` })).rejects.toThrow(
        `${encoding}, but Kolmo needs UTF8`,
      );
    } finally {
      await administer(`DROP DATABASE ${user} WITH (FORCE)`);
    }
  });

  function createCertificate(name: string, subjectAltName: string) {
    const [key, cert] = ['key', 'crt'].map((extension) => join(store.folder, `${name}.${extension}`));
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`;
    const files = ['-keyout', key, '-out', cert];
    execFileSync(
      'openssl',
      [...request.split(' '), '-addext', `subjectAltName=${subjectAltName}`, ...files],
      {
        stdio: 'ignore',
      },
    );
    return { path: cert, key: readFileSync(key), cert: readFileSync(cert) };
  }

  /** A proxy on loopback that negotiates TLS as PostgreSQL does, and records the last session's transport. */
  async function startTlsProxy() {
    const SSL_REQUEST = 80877103;
    const target = new URL(store.databaseUrl!);
    const state = { accepts: '', certificate: {}, transport: '' };
    function forward(client: Socket, transport: string, startup: Buffer) {
      if (!state.accepts.includes(transport)) {
        const fields = Buffer.from('SFATAL\0C28000\0Mno pg_hba.conf entry\0\0');
        return client.end(Buffer.concat([Buffer.of(69, 0, 0, 0, fields.length + 4), fields]));
      }
      state.transport = transport;
      const backend = connectSocket(Number(target.port || 5432), target.hostname).on('error', () => {});
      backend.write(startup);
      client.pipe(backend).pipe(client);
    }
    function negotiate(client: Socket) {
      client.once('data', (message: Buffer) => {
        if (message.readUInt32BE(4) !== SSL_REQUEST) return forward(client, 'plain', message);
        client.write(state.accepts.includes('tls') ? 'S' : 'N');
        if (!state.accepts.includes('tls')) return negotiate(client);
        const secure = new TLSSocket(client, { isServer: true, ...state.certificate });
        secure.on('error', () => {}).once('data', (startup: Buffer) => forward(secure, 'tls', startup));
      });
    }
    const proxy = createServer((client) => negotiate(client.on('error', () => {})));
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
    return { state, host: `127.0.0.1:${(proxy.address() as AddressInfo).port}` };
  }

  (isInstalled('openssl') ? test : test.skip)('each sslmode connects as psql does', async () => {
    const matching = createCertificate('matching', 'IP:127.0.0.1');
    const otherHost = createCertificate('other', 'DNS:localhost');
    const { state, host } = await startTlsProxy();
    const modes = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
    const cases = [
      ['plain', matching, undefined, 'plain plain plain error error error'],
      ['tls', matching, undefined, 'error tls tls tls error error'],
      ['tls plain', matching, matching, 'plain plain tls tls tls tls'],
      ['tls plain', otherHost, otherHost, 'plain plain tls tls tls error'],
      ['tls plain', matching, otherHost, 'plain plain plain error error error'],
    ] as const;
    const clients = [async (databaseUrl: string) => (await connect({ dataDir: '', databaseUrl })).close()];
    if (isInstalled('psql')) {
      const env = { PATH: process.env.PATH, HOME: store.folder, PGGSSENCMODE: 'disable' };
      clients.push(async (url) => void (await promisify(execFile)('psql', ['-Xwc', '', url], { env })));
    }
    for (const [accepts, certificate, root, expected] of cases) {
      Object.assign(state, { accepts, certificate });
      for (const tryConnect of clients) {
        const transports = [];
        for (const mode of modes) {
          const search = `sslmode=${mode}${root ? `&sslrootcert=${root.path}` : ''}`;
          transports.push(
            await tryConnect(buildUrl({ host, search })).then(
              () => state.transport,
              () => 'error',
            ),
          );
        }
        expect(transports.join(' ')).toBe(expected);
      }
    }
    Object.assign(state, { accepts: 'tls', certificate: matching });
    await expectWorkingStore(await startServer({ host, search: 'sslmode=require' }));
    await expect(startServer({ search: 'sslmode=yes' })).rejects.toThrow(/sslmode must be one of/);
  });
});
