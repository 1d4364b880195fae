import { expect, onTestFinished, test } from 'vitest';
import { bankProject } from '../../policy/bank.js';
import { CAPSMITH, read } from '../../support/project.js';
import { openTerminal } from './terminal.js';

test('policy review on a terminal keeps what was decided before Ctrl-C', async () => {
  const root = bankProject();
  const terminal = await openTerminal('bash', root, { PATH: process.env.PATH });
  onTestFinished(() => void terminal.close());
  terminal.type(`node ${CAPSMITH} policy review bank`, 'Enter');
  await terminal.shows(/domain 1 of 2/);
  terminal.type('k', 'Enter');
  await terminal.shows(/domain 2 of 2/);
  terminal.type('d1', 'Enter');
  await terminal.shows(/deny +note.note.create/);
  terminal.type('', 'C-c');
  await terminal.shows(/0 undecided writes.*capsmith build bank/s);
  expect(read(root, 'manifests/bank/app.policy.yaml')).toContain(
    'ask:\n  - board.board.update\n  - board.card.update\ndeny:\n  - note.note.create\n',
  );
});
