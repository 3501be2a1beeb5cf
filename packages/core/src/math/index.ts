export * from './matrix.js';
export * from './sort.js';
