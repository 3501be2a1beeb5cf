export { startServer, type Server, type ServerOptions } from './app/server.js';
export { startWorker, type WorkerOptions } from './app/worker.js';
