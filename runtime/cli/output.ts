// Where a result goes, and in which format.
import { writeFileSync } from 'node:fs';
import type { ScalarTag } from 'yaml';
import { essenceOf } from '../client/media-type.js';
import type { Download, FileSink } from '../core/files.js';
import { parseJson, stringifyJson } from '../core/json.js';
import { Decimal } from '../core/numbers.js';
import { dataOf, downloadOf, jsonOf, type Result } from '../core/result.js';
import type { Format, OwnValues } from './flags.js';
import { type Content, openOutputFile, type Staging } from './output-file.js';
import { Spool, temporaryFile } from './spool.js';
import { note, print } from './terminal.js';

const DECIMAL_TAG: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  identify: (value) => value instanceof Decimal,
  resolve: (digits) => new Decimal(digits),
  stringify: ({ value }) => String(value),
};

async function toYaml(data: unknown): Promise<string> {
  const { Document, Scalar } = (await import('yaml')).default;
  // The library would unwrap a Decimal as it does any Number, so it is handed over as a node.
  const keepDigits = (_: unknown, value: unknown): unknown =>
    value instanceof Decimal ? new Scalar(value) : value;
  // Many readers still follow YAML 1.1, where a bare `no` is false.
  const options = { compat: 'yaml-1.1', customTags: [DECIMAL_TAG] };
  return new Document(data, keepDigits, options).toString({ lineWidth: 0 });
}

/**
 * One list, page by page. If a page fails, JSON is left unclosed, so no reader of a pipe takes a
 * part for the whole.
 */
async function* listText(pages: AsyncIterable<unknown[]>, format: Format): AsyncGenerator<string> {
  let isEmpty = true;
  for await (const items of pages) {
    yield format === 'yaml'
      ? await toYaml(items)
      : (isEmpty ? '[' : ',') + stringifyJson(items).slice(1, -1);
    isEmpty = false;
  }
  if (isEmpty) yield '[]\n';
  else if (format === 'json') yield ']\n';
}

/**
 * Each item ends its line at once. For a program they are one JSON list, left open on a failure.
 */
async function* itemLines(items: AsyncIterable<Result>, format: Format): AsyncGenerator<string> {
  let isEmpty = true;
  for await (const item of items) {
    const before = format === 'json' ? (isEmpty ? '[' : ',') : '';
    yield format === 'yaml' ? await toYaml([dataOf(item)]) : `${before}${jsonOf(item)}\n`;
    isEmpty = false;
  }
  if (isEmpty) yield '[]\n';
  else if (format === 'json') yield ']\n';
}

async function printContent(content: Content): Promise<void> {
  if (typeof content === 'string' || content instanceof Uint8Array) return print(content);
  for await (const part of content) await print(part);
}

export class Output {
  readonly #file: string | undefined;
  readonly #asked: Format | undefined;
  readonly #isTerminal: boolean;
  readonly #write: (content: Content) => Promise<void>;
  readonly #staging: Staging | undefined;
  readonly #spool: Spool;
  readonly #maySummarise: boolean;

  /**
   * Made before the call, so that a file that cannot be written stops it. Only a result that
   * `canBeReadAgain` may be summarised: a write's reply may be the one chance to see a value.
   */
  constructor({ output, outputFile, jmespath }: OwnValues, canBeReadAgain = false) {
    this.#maySummarise = canBeReadAgain && output === undefined && jmespath === undefined;
    this.#file = outputFile === '-' ? undefined : outputFile;
    const opened = this.#file === undefined ? undefined : openOutputFile(this.#file);
    this.#write = opened?.write ?? printContent;
    this.#staging = opened?.staging;
    this.#spool = new Spool(this.#staging);
    this.#asked = output;
    this.#isTerminal = this.#file === undefined && Boolean(process.stdout.isTTY);
  }

  get format(): Format {
    return this.#asked ?? (this.#isTerminal ? 'table' : 'json');
  }

  /** A table needs every row before it can be aligned, and a terminal is busy showing progress. */
  get canStream(): boolean {
    return this.format !== 'table' && !this.#isTerminal;
  }

  /** Takes a large download, unless it is to be printed as JSON or YAML. */
  sinkFor(maxBytes: number): FileSink | undefined {
    return this.#isRaw ? { write: this.#spool.write, maxBytes } : undefined;
  }

  get #isRaw(): boolean {
    return (this.#asked ?? 'table') === 'table';
  }

  /** Text and bytes stay as the API gave them, unless JSON or YAML is asked for. */
  async result(result: Result): Promise<void> {
    const download = this.#isRaw ? downloadOf(result) : undefined;
    // What the API calls a file keeps its own encoding and layout, unless it is for reading here.
    const isKeptAsSent = download?.isDeclared && !this.#isTerminal && !this.#asked;
    if (download && (result.kind === 'bytes' || isKeptAsSent)) return this.#deliver(download);
    if (result.kind === 'text' && this.#isRaw) {
      return this.#write(
        this.#isTerminal && !result.text.endsWith('\n') ? `${result.text}\n` : result.text,
      );
    }
    const json = jsonOf(result);
    if (this.format === 'json')
      return this.#write(`${this.#isTerminal ? stringifyJson(parseJson(json), 2) : json}\n`);
    if (this.format === 'yaml') return this.#write(await toYaml(parseJson(json)));
    const { renderTable } = await import('./table.js');
    const width = (this.#isTerminal && process.stdout.columns) || Number.POSITIVE_INFINITY;
    const { text, omission } = await renderTable(parseJson(json), width, this.#maySummarise);
    await this.#write(text);
    if (omission) note(omission);
  }

  stream(pages: AsyncIterable<unknown[]>): Promise<void> {
    return this.#write(listText(pages, this.format));
  }

  /** Prints a stream as it arrives. Where a table is the default, each item is a line of JSON. */
  items(items: AsyncIterable<Result>): Promise<void> {
    return this.#write(itemLines(items, this.format));
  }

  /** Removes a download that was not delivered. */
  discard(): void {
    this.#spool.discard();
  }

  /**
   * Bytes would garble a terminal, and the call may not be repeatable, so they are kept in a file.
   */
  async #deliver({ bytes, size, contentType }: Download): Promise<void> {
    const summary = `${size} bytes of ${essenceOf(contentType)}`;
    if (!this.#isTerminal) {
      if (!bytes && this.#staging) this.#staging.commit();
      else await this.#write(bytes ?? this.#spool.read());
      if (this.#file && process.stderr.isTTY) note(`Saved ${summary} to ${this.#file}`);
      return;
    }
    const file = this.#spool.keep() ?? (await temporaryFile());
    if (bytes) writeFileSync(file, bytes);
    note(`Saved ${summary} to ${file}\nTo choose the file, use --output-file PATH.`);
  }
}
