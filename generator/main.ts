#!/usr/bin/env node
// The `capsmith` command's entry. The command itself is program.ts.
import { stat } from 'node:fs';
import module from 'node:module';

// Node 22 and later keep compiled code between runs, for the modules that load after this.
(module as { enableCompileCache?(): void }).enableCompileCache?.();
// Node's thread pool can miss a wake-up and leave a module's read waiting for ever, most likely
// through glibc's bug 25847. Any later request wakes it.
setInterval(() => stat('.', () => {}), 1000).unref();
await import('./program.js');
