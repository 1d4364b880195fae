// A real shell in a real terminal: tmux, on a socket of its own.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { scratchProject } from '../../support/project.js';
import { debianProgram } from '../programs.js';

const START = {
  bash: ['--norc', '--noprofile'],
  zsh: ['--no-rcs'],
  fish: [
    '--no-config',
    '--init-command',
    'function fish_prompt; echo "> "; end; set fish_autosuggestion_enabled 0',
  ],
};

export async function openTerminal(shell, cwd, env) {
  const home = scratchProject();
  const variables = { HOME: home, LANG: 'C.UTF-8', PS1: '> ', TMPDIR: home, ...env };
  const program = debianProgram('tmux');
  const tmux = (...args) =>
    execFileSync(program, ['-u', '-S', join(home, 'socket'), ...args], {
      cwd,
      env: variables,
      encoding: 'utf8',
    });
  tmux(
    '-f',
    '/dev/null',
    'new-session',
    '-d',
    '-x',
    '100',
    '-y',
    '50',
    'env',
    'PS1=> ',
    debianProgram(shell),
    ...START[shell],
  );
  const screen = () => tmux('capture-pane', '-p').trimEnd();
  const terminal = {
    screen,
    /** Types `text`, then presses `keys`. */
    type(text, ...keys) {
      if (text) tmux('send-keys', '-l', text);
      if (keys.length > 0) tmux('send-keys', ...keys);
    },
    shows: (pattern) =>
      vi.waitFor(() => expect(screen()).toMatch(pattern), { timeout: 20_000, interval: 100 }),
    async clear() {
      terminal.type('', 'C-u');
      terminal.type('clear', 'Enter');
      await terminal.shows(/^>$/);
    },
    close: () => tmux('kill-session'),
  };
  await terminal.shows(/>$/);
  return terminal;
}
