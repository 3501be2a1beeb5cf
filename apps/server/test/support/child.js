// A real server in a process of its own, which a test can look into and kill.
import { loadMeasureFiles } from '@kolmo/distance/measure-files';
import { Analyser } from '@kolmo/imaging';
import pg from 'pg';
import { startServer, startWorker } from '../../dist/index.js';

if (process.env.KOLMO_TEST_MEASURE_FILE) await loadMeasureFiles([process.env.KOLMO_TEST_MEASURE_FILE]);

const counts = { statements: [], decoded: 0 };
let pool;
let maxHeldBatchSize = process.env.KOLMO_TEST_HOLD_JOBS ? Infinity : 0;
let heldBatches = [];

const { connect } = pg.Pool.prototype;
pg.Pool.prototype.connect = function (...args) {
  // eslint-disable-next-line @typescript-eslint/no-this-alias
  if (this.options?.fallback_application_name !== 'kolmo-index') pool = this;
  return connect.apply(this, args);
};

const { query } = pg.Client.prototype;
pg.Client.prototype.query = function (...args) {
  counts.statements.push(args[0].text ?? args[0]);
  return query.apply(this, args);
};

const { analyseAll } = Analyser.prototype;
Analyser.prototype.analyseAll = async function (sources, ...rest) {
  if (this.background && sources.length > 0 && sources.length <= maxHeldBatchSize)
    await new Promise((resume) => heldBatches.push(resume));
  counts.decoded += sources.length;
  return analyseAll.call(this, sources, ...rest);
};

let server;
const commands = {
  async start(options) {
    server = await startServer(options);
    return { url: server.url, signInUrl: server.signInUrl, adminKey: server.adminKey };
  },
  async startWorker(options) {
    server = await startWorker(options);
    return { url: server.url };
  },
  isHeld: () => heldBatches.length > 0,
  close: () => server.close(),
  sql: async (text, values) => (await pool.query(text, values)).rows,
  takeCounts() {
    const taken = { ...counts };
    Object.assign(counts, { statements: [], decoded: 0 });
    return taken;
  },
  holdBatches(maxSize) {
    maxHeldBatchSize = maxSize;
    for (const resume of heldBatches) resume();
    heldBatches = [];
  },
};

process.on('message', async ({ id, command, args }) => {
  try {
    process.send({ id, result: await commands[command](...args) });
  } catch ({ code, message }) {
    process.send({ id, error: { code, message } });
  }
});
process.on('disconnect', () => process.exit());
