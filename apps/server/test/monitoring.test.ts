import { base64 } from './support/pictures.js';
import { sharedServer } from './support/server.js';
import { until } from './support/until.js';

const server = sharedServer();

const readRun = async (id: string, fields: string) =>
  (await server.ask(`{ collection(name: "colours") { run(id: ${id}) { ${fields} } } }`)).run;
const waitForPoints = (id: string, count: number) =>
  until(async () => {
    const { series } = await readRun(id, 'series { runId value previousRunId dropped }');
    return series.length >= count && series;
  });

test('a scheduled run repeats after a change and at its interval, and marks only a real drop', async () => {
  await server.createCollection('colours');
  await server.putImages(
    'colours',
    Array.from({ length: 30 }, (_, seed) => ({
      key: `${seed}`,
      base64: base64(seed),
      labels: [`kind ${seed % 3}`],
    })),
  );
  const { id, job } = await server.ask(
    'mutation { startEvaluation(collection: "colours", measures: ["rgb"]) { id job { id } } }',
  );
  await server.job(job.id);
  const schedule = (args: string) =>
    server.ask(`mutation { scheduleRun(id: ${id} ${args}) { schedule { everyMinutes afterChanges } } }`);
  await expect(schedule('everyMinutes: 0')).rejects.toThrow(/"everyMinutes"/);
  expect(await schedule('everyMinutes: 60, afterChanges: true')).toEqual({
    schedule: { everyMinutes: 60, afterChanges: true },
  });

  const wrongKeys = JSON.stringify(['1', '2', '4', '5', '7', '8']);
  await server.ask(
    `mutation { labelImages(collection: "colours", images: { keys: ${wrongKeys} }, add: ["kind 0"], remove: ["kind 1", "kind 2"]) { id } }`,
  );
  const [first, second] = await waitForPoints(id, 2);
  expect([first, second]).toMatchObject([
    { value: 1, dropped: false },
    { previousRunId: id, dropped: true },
  ]);
  const metrics = await fetch(`${server.url}/metrics`, {
    headers: { authorization: `Bearer ${server.adminKey}` },
  });
  expect(await metrics.text()).toContain(
    `kolmo_run_score{series="${id}",measure="rgb",metric="mAP"} ${second.value}\n`,
  );

  await server.sql(`UPDATE "Run" SET "createdAt" = "createdAt" - interval '61 minutes'`);
  const [, , third] = await waitForPoints(second.runId, 3);
  expect(third).toMatchObject({ value: second.value, previousRunId: second.runId, dropped: false });
  expect(await schedule('')).toEqual({ schedule: null });
});
