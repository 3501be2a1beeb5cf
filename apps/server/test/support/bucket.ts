import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { S3 } from '@aws-sdk/client-s3';
import { findFreePorts } from '../../../../packages/core/test/ports.js';
import { S3Store } from '../../src/platform/storage/s3-store.js';

/** The path of SeaweedFS's program. */
export const WEED = process.env.KOLMO_TEST_WEED || undefined;

const [HOST, BUCKET, REGION] = ['127.0.0.1', 'kolmo', 'us-east-1'];
const credentials = { accessKeyId: 'test-key', secretAccessKey: 'test-secret' };

/** All that the SDK would otherwise look for elsewhere is given, so it reaches for nothing but this port. */
export function bucketSettings(port: number): Record<string, string> {
  return {
    KOLMO_S3_BUCKET: BUCKET,
    KOLMO_S3_PATH_STYLE: 'true',
    AWS_ENDPOINT_URL_S3: `http://${HOST}:${port}`,
    AWS_REGION: REGION,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_DEFAULTS_MODE: 'legacy',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}

/** SeaweedFS on loopback, with one empty bucket. */
export async function startBucket() {
  const directory = await mkdtemp(join(tmpdir(), 'kolmo-weed-'));
  const identity = {
    name: 'test',
    credentials: [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }],
    actions: ['Admin', 'Read', 'List', 'Write'],
  };
  await writeFile(join(directory, 's3.json'), JSON.stringify({ identities: [identity] }));
  const names = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await findFreePorts(names.length);
  const flags = `-ip=${HOST} -ip.bind=${HOST} -s3 -s3.ip.bind=${HOST} -s3.config=s3.json -s3.port.iceberg=0 -dir=.
    -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=64 -volume.max=20 -volume.minFreeSpace=0
    -s3.localSocket=s3.sock -filer.localSocket=filer.sock`;
  const args = ['server', ...flags.split(/\s+/), ...names.map((name, index) => `-${name}=${ports[index]}`)];
  const weed = spawn(WEED!, args, { cwd: directory, env: {}, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  weed.stderr.on('data', (chunk) => (log += chunk));
  await once(weed, 'spawn');

  const env = bucketSettings(ports[0]);
  const endpoint = env.AWS_ENDPOINT_URL_S3;
  const s3 = new S3({ endpoint, region: REGION, credentials, forcePathStyle: true, defaultsMode: 'legacy' });
  const stop = async () => {
    s3.destroy();
    if (weed.kill('SIGKILL')) await once(weed, 'exit');
    await rm(directory, { recursive: true, force: true });
  };
  for (let attempt = 0; !(await s3.createBucket({ Bucket: BUCKET }).catch(() => false)); attempt++) {
    if (weed.exitCode !== null || attempt > 300)
      throw (await stop(), new Error(`SeaweedFS did not start: ${log}`));
    await sleep(200);
  }
  return {
    env,
    s3,
    stop,
    folder: (name: string) => new S3Store(s3, BUCKET, `${name}/`),
    async keys(Prefix: string): Promise<string[]> {
      const { Contents = [] } = await s3.listObjectsV2({ Bucket: BUCKET, Prefix });
      return Contents.map(({ Key }) => Key!);
    },
  };
}
