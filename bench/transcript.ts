// What a model reads and writes in an MCP session, in tokens.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Session } from './clients.js';
import { SCRATCH } from './workspace.js';

export const tokensIn = (text: string): number =>
  createRequire(join(SCRATCH, 'package.json'))('gpt-tokenizer').countTokens(text);

/** Makes calls, and counts each one's name, arguments and reply. */
export class Transcript {
  calls = 0;
  tokens = 0;
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  async call(tool: string, input: object): Promise<string> {
    const answer = await this.#session.call(tool, input);
    this.calls++;
    this.tokens += tokensIn(tool + JSON.stringify(input)) + tokensIn(answer);
    if (process.env.TRANSCRIPT) console.error(`> ${tool} ${JSON.stringify(input)}\n${answer}\n`);
    return answer;
  }
}
