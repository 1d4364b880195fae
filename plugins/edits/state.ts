// What the router steps of this plug-in keep on a call.
import {
  type Dispatch,
  type Preview,
  type Result,
  type RoutedCall,
  StateKey,
} from '../../runtime/core/index.js';

/** What a write, or the read before it, does after its validation. */
export interface Steps {
  check?(call: RoutedCall): Promise<void>;
  preview?(call: RoutedCall): Promise<Preview | undefined>;
  send(call: RoutedCall, next: Dispatch): Promise<Result>;
}

export const STEPS = new StateKey<Steps>('edit steps');
