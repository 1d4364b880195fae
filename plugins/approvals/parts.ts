// What loads with the first call that waits, or the first script.
export { Approvals } from './approvals.js';
export { Asking } from './asking.js';
export { Batch } from './batch.js';
export { approve } from './step.js';
