// The manual's pages, whose examples the tests run.
import { expect } from 'vitest';
import { CAPSMITH, ROOT, read, runNode } from './project.js';

export const readPage = (path) => read(ROOT, path).replaceAll('\r\n', '\n');

export const blocksOf = (page, language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text);

/** `[path, text]` for each YAML block that names its file in an opening comment. */
export const filesOf = (page) =>
  blocksOf(page, 'yaml')
    .map((block) => /^# (\S+)\n(.*)/s.exec(block)?.slice(1))
    .filter(Boolean);

/**
 * Runs a block of `npx capsmith` and `node` lines, each of which must succeed. Gives what the last
 * one printed.
 */
export async function runLines(block, cwd) {
  let printed = '';
  for (const line of block.trim().split('\n')) {
    const [program, ...words] = line.replace(/ +#.*/, '').split(' ');
    const { code, stdout, stderr } = await runNode(
      program === 'npx' ? [CAPSMITH, ...words.slice(1)] : words,
      { cwd },
    );
    expect(code, `${line}\n${stderr}`).toBe(0);
    printed = stdout;
  }
  return printed;
}
