export { principalAxes } from './principal.js';
export { withWorkspace, Workspace, type FixedPointMatrix } from './workspace.js';
