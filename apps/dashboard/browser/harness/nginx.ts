import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { until } from '../../../server/test/support/until.js';

const DEPLOYMENT_PAGE = new URL('../../../../docs/deployment.md', import.meta.url);
const DOCUMENTED_UPSTREAM = 'http://127.0.0.1:4000';

/** Undefined if nginx is not installed. */
export const NGINX_PATH = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  .map((directory) => join(directory, 'nginx'))
  .find(existsSync);

/** Runs the `location` block of docs/deployment.md on a loopback port. Returns a function that stops nginx. */
export async function startNginx(port: number, upstreamUrl: string): Promise<() => Promise<void>> {
  const [, location] = /```nginx\n(.*?)```/s.exec(await readFile(DEPLOYMENT_PAGE, 'utf8'))!;
  if (!location.includes(DOCUMENTED_UPSTREAM))
    throw new Error(`The nginx block lacks ${DOCUMENTED_UPSTREAM}.`);
  const directory = await mkdtemp(join(tmpdir(), 'kolmo-nginx-'));
  const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  await writeFile(
    join(directory, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}
    http {
      access_log off; ${temporaryPaths.join(' ')}
      server {
        listen 127.0.0.1:${port};
        location / { return 404; }
        ${location.replace(DOCUMENTED_UPSTREAM, upstreamUrl)}
      }
    }`,
  );
  const child = spawn(NGINX_PATH!, ['-p', directory, '-c', 'nginx.conf', '-e', 'stderr'], {
    stdio: 'inherit',
  });
  const exited = once(child, 'exit');
  await until(async () => {
    if (child.exitCode !== null) throw new Error(`nginx exited with status ${child.exitCode}.`);
    return fetch(`http://127.0.0.1:${port}/`).then(Boolean, () => false);
  });
  return async () => {
    child.kill();
    await exited;
    await rm(directory, { recursive: true });
  };
}
