#!/usr/bin/env node
// The `capsmith` command's entry. The command itself is program.ts.
import { loadBundle } from './bundles.js';

const SETTLED_MS = 5000;

const { exports, saveCode } = loadBundle('program', process.argv[2]);
await exports.runProgram({
  onStart() {
    // A run that fails early has compiled too little to be worth keeping.
    process.once('exit', (exitCode) => exitCode === 0 && saveCode());
    // A server or a watcher may be killed, and so never exit by itself.
    setTimeout(saveCode, SETTLED_MS).unref();
  },
  onGreeted: saveCode,
});
