// A bare Fastify server over a pgvector table, in a process of its own. It answers a vector with the nearest ids.
import Fastify from 'fastify';
import pg from 'pg';
import { TOP } from './recall.js';

const [connectionString, efSearch] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString, options: `-c hnsw.ef_search=${efSearch}` });
const text = `SELECT id FROM items ORDER BY embedding <-> $1::halfvec LIMIT ${TOP}`;

const app = Fastify().post('/', async ({ body }) => {
  const { rows } = await pool.query<{ id: number }>({ name: 'search', text, values: [JSON.stringify(body)] });
  return rows;
});
process.once('disconnect', () => void app.close().then(() => pool.end()));
process.send?.(await app.listen({ host: '127.0.0.1', port: 0 }));
