export { exampleKeypointFeature, getStoredCount, keypointFeature } from './features.js';
export * from './format.js';
export * from './homography.js';
export { alignKeypoints, type Alignment } from './verify.js';
