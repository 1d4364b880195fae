// A Worker's build puts this in the place of each module that needs Node.
import { CapsmithError } from '../core/error.js';

throw new CapsmithError('misconfigured', 'This needs Node, so a Worker cannot do it.');
