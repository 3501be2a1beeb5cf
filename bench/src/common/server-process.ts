// The server of `BenchServer`, in a process of its own.
import { SERVER_MALLOC_ENVIRONMENT } from '@kolmo/cli/runtime';
import { startServer, type ServerOptions } from '@kolmo/server';
import { collectGarbage } from './garbage.js';

// As under `kolmo serve`, the decoders keep glibc's defaults.
for (const name of Object.keys(SERVER_MALLOC_ENVIRONMENT)) delete process.env[name];
const server = await startServer(JSON.parse(process.argv[2]) as ServerOptions);
process.once('disconnect', () => void server.close());
process.on('message', () => {
  collectGarbage();
  process.send?.(process.memoryUsage().heapUsed);
});
process.send?.({ url: server.url, adminKey: server.adminKey });
