// Misuses the embedded database in a folder, and prints what became of it.
import { openDatabase } from '../../dist/platform/database/database.js';

// The watchdog counts ticks, so shorter ones shorten its patience.
const { setInterval, clearInterval } = globalThis;
globalThis.setInterval = (tick) => setInterval(tick, 40);

const logged = [];
const db = await openDatabase({ dataDir: process.argv[2] }, { warn: ({ err }) => logged.push(err.message) });

let failures = 0;
for (let turn = 0; turn < 10; turn++) {
  const statements = [
    db.pool.query('SELECT 1 / $1::int', [0]),
    db.prisma.$queryRaw`SELECT nonsense`,
    db.prisma.$transaction((tx) => tx.secret.create({ data: { name: 'signing', value: '' } })),
  ];
  failures += (await Promise.allSettled(statements)).filter(({ status }) => status === 'rejected').length;
}

// The watchdog's own timer does not keep a process alive.
const awake = setInterval(() => {}, 1000);
const transaction = await db.prisma
  .$transaction(async (tx) => {
    await tx.secret.create({ data: { name: 'uncommitted', value: '' } });
    await db.prisma.secret.count();
  })
  .then(
    () => 'committed',
    () => 'failed',
  );
clearInterval(awake);

const crash = await db.pool.query("SELECT repeat('[', 200000)::jsonb").catch(({ message }) => message);

const tried = { name: { in: ['signing', 'uncommitted'] } };
const secrets = (await db.prisma.secret.findMany({ where: tried })).map(({ name }) => name);
process.stdout.write(JSON.stringify({ failures, transaction, logged, crash, secrets }));
await db.close();
