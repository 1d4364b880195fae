// What the router steps of this plug-in keep on a call.
import {
  type Dispatch,
  type Preview,
  type Result,
  type RoutedCall,
  StateKey,
} from '../../runtime/core/index.js';

/** The steps of one write that come after its validation. */
export interface EditSteps {
  check(call: RoutedCall): Promise<void>;
  preview(call: RoutedCall): Promise<Preview | undefined>;
  send(call: RoutedCall, next: Dispatch): Promise<Result>;
}

export const EDIT = new StateKey<EditSteps>('edit');
/** On a read: is given its reply as the API sent it. */
export const ON_REPLY = new StateKey<(result: Result) => void>('on reply');
