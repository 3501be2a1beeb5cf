export * from './assign.js';
export * from './diverse.js';
