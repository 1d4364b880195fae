import { trace } from '@opentelemetry/api';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { expect, test } from 'vitest';
import { Runtime } from '../../runtime/runtime.js';
import { declareApp } from '../support/app.js';

test('a registered provider gets a span for each call, with no argument values', async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(
    new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
  );
  const runtime = new Runtime(declareApp([{ id: 'a.b.get', handler: () => 1 }]), {});
  for (const input of [{}, { note: 'private' }])
    await runtime
      .call({ id: 'a.b.get', arguments: input, caller: runtime.localCaller, surface: 'cli' })
      .catch(() => {});
  const common = {
    'capsmith.surface': 'cli',
    'capsmith.caller': 'local',
    'capsmith.mutates': false,
  };
  expect(exporter.getFinishedSpans().map(({ name, attributes }) => [name, attributes])).toEqual([
    ['a.b.get', common],
    ['a.b.get', { ...common, 'error.type': 'invalid_arguments' }],
  ]);
});
