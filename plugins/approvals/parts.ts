// What loads with the first call that waits, or the first script.
import type { Context, RoutedCall } from '../../runtime/core/index.js';
import { Approvals } from './approvals.js';
import { Asking } from './asking.js';
import { Batch } from './batch.js';

export interface Parts {
  approvals: Approvals;
  asking: Asking;
  openBatch(script: RoutedCall): Promise<Batch<unknown>>;
}

export function createParts(context: Context, waitSeconds: number): Parts {
  const approvals = new Approvals(context);
  const asking = new Asking(approvals, waitSeconds);
  return { approvals, asking, openBatch: (script) => Batch.open(approvals, script) };
}
