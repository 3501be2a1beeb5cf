export * from './issues.js';
export * from './outliers.js';
