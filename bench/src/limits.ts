/**
 * Tries each limit just past its edge against a new server, which is killed if it and its decoders pass 1 GB, while
 * another client keeps searching. It fails unless each refusal names its limit, the largest allowed
 * requests succeed and every search is answered.
 * Words on the command line choose the limits whose names hold one of them.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { KolmoError } from '@kolmo/core';
import { scratchFolder, timed } from './common/harness.js';
import { BenchServer } from './common/server.js';
import { COLLECTION, fill } from './strain/fixture.js';
import { fillLarge } from './strain/large-probes.js';
import { CAP_MEGABYTES, residentMegabytes } from './strain/memory.js';
import { PROBES, RATE } from './strain/probes.js';

const SEARCH = `{ similar(collection: "${COLLECTION}", to: { key: "0" }) { nodes { distance } } }`;

const words = process.argv.slice(2);
const probes = PROBES.filter(({ limit }) => words.length === 0 || words.some((word) => limit.includes(word)));
const faults: string[] = [];
process.env.KOLMO_RATE_LIMIT = String(RATE);
const folder = await scratchFolder();
const server = await BenchServer.create({ allowImport: [folder.path] });
try {
  await fill(server, 40);
  await fillLarge(server);
  console.log('refused in ms | other searches, slowest in ms | peak MB | limit: refusal');
  for (const { limit, names, attempt } of probes) {
    // A request's memory is measured without what earlier probes have left.
    if (!names) await server.stop().then(() => server.start());
    let [trying, peak] = [true, 0];
    const searches: number[] = [];
    const meanwhile = async (step: () => Promise<unknown>): Promise<void> => {
      do await step().then(() => sleep(25));
      while (trying);
    };
    const others = Promise.all([
      meanwhile(async () => searches.push(await timed(() => server.ask(SEARCH)))),
      meanwhile(async () => {
        peak = Math.max(peak, await residentMegabytes(server.running.child));
        if (peak > CAP_MEGABYTES) server.running.child.kill('SIGKILL');
      }),
    ]).catch((error: Error) => faults.push(`${limit}: another search failed (${error.message}).`));

    let refusal: unknown = 'success';
    const milliseconds = await timed(() =>
      attempt(server, folder.path).catch((error: unknown) => (refusal = error)),
    );
    trying = false;
    await others;
    const said = refusal instanceof KolmoError ? `${refusal.code} ${refusal.message}` : String(refusal);
    if (names ? !(refusal instanceof KolmoError && names.test(said)) : refusal !== 'success')
      faults.push(`${limit}: expected ${String(names ?? 'success')}, got ${said}`);
    const figures = [milliseconds, searches.length, Math.max(...searches), peak];
    console.log(
      `${figures.map((figure) => figure.toFixed(0).padStart(6)).join(' ')}  ${limit}: ${said.slice(0, 120)}`,
    );
    if (peak > CAP_MEGABYTES) {
      faults.push(`${limit}: the server passed ${CAP_MEGABYTES} MB.`);
      break;
    }
  }
  if (server.log) faults.push('The server logged a warning or an error.');
} finally {
  await server.dispose();
  await folder.remove();
}
console.log(faults.length > 0 ? `FAILED\n${faults.join('\n')}` : `All ${probes.length} limits held.`);
process.exitCode = Number(faults.length > 0);
