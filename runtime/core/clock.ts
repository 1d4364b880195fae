/** Milliseconds on a clock that never goes back. `performance.now()` would load a dozen of Node's modules into every command. */
export const now = (): number => process.uptime() * 1000;
