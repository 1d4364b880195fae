// The mock's process, which ends with the benchmark's.
import { listen } from './mock.js';

process.on('disconnect', () => process.exit());
process.send?.(await listen());
