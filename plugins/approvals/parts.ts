// What loads with the first call that waits, or the first script.
export { Approvals } from './approvals.js';
export { askOnTerminal, createClientAsker } from './asking.js';
export { Batch } from './batch.js';
export { receiveAnswer } from './elicitation.js';
export { leavePending } from './errors.js';
export { approve } from './step.js';
