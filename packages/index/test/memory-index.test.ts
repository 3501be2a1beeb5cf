import { WorkerPool } from '@kolmo/core/workers';
import { MemoryIndex } from '../src/index.js';
import { testVectorIndex } from './contract.js';

const workerPool = new WorkerPool({ threads: 2 });
afterAll(() => workerPool.close());

describe('without the prefilter', () => testVectorIndex(() => new MemoryIndex(workerPool)));
describe('with the prefilter', () => testVectorIndex(() => new MemoryIndex(workerPool, 0)));
