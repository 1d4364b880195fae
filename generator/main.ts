#!/usr/bin/env node
// The `capsmith` command's entry. The command itself is program.ts.
import module from 'node:module';

// Node 22 and later keep compiled code between runs, for the modules that load after this.
(module as { enableCompileCache?(): void }).enableCompileCache?.();
await import('./program.js');
