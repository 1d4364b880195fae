// Withholds fields from a result and from an error, and says that it did.

import type { Capability, Masker } from '../../runtime/core/index.js';
import {
  binaryString,
  CapsmithError,
  copyJson,
  DISTINCTIVE_LENGTH,
  type ErrorCode,
  findUtf16Decoder,
  getData,
  isNumeric,
  type Meta,
  mapJson,
  type Result,
  runAtOnce,
  runInTurns,
  type Sliced,
  withData,
  withMeta,
} from '../../runtime/core/index.js';
import { PAGE } from '../paging/index.js';
import type { Field, Fields } from './fields.js';
import { WITHHELD } from './mark.js';
import { Search } from './search.js';

const MAX_LISTED_NAMES = 10;
/** The errors that may quote a reply. */
const QUOTING_CODES: ErrorCode[] = [
  'api_error',
  'internal',
  'not_found',
  'conflict',
  'misconfigured',
];
/** A shorter value would match too much of a message by chance. */
const MIN_ECHO_LENGTH = 3;
/** Each takes a pass over the message. An error about one record has far fewer. */
const MAX_ECHOED_VALUES = 1000;

function writeNotes({ withheld }: Search): string[] {
  const [fields, credentials] = [false, true].map((isCredential) =>
    [...withheld.values()]
      .filter((field) => field.isCredential === isCredential)
      .slice(0, MAX_LISTED_NAMES)
      .map(({ name }) => name.replace(/^\$\./, '').slice(0, 100))
      .join(', '),
  );
  return [
    fields && `The app withholds these fields, which show as ${WITHHELD}: ${fields}.`,
    credentials &&
      `These credentials show as ${WITHHELD}: ${credentials}. A person can get them with the CLI, or name them under "reveal" in the manifest.`,
  ].flatMap((note) => note || []);
}

/** A header is withheld under a field's name, with or without `X-` before it. */
function withholdInMeta(meta: Meta, search: Search): Meta {
  const { headers, followUp } = meta;
  const inData = <Data>(data: Data): Data => runAtOnce(search.inData(data)) as Data;
  const inHeader = ([name, value]: [string, string]): [string, string] => {
    const field = search.fields.labelled(name.replace(/^x-/, ''));
    if (field) search.withheld.set(field.name, field);
    return [name, field ? WITHHELD : value];
  };
  return {
    ...meta,
    ...(headers && { headers: inData(Object.fromEntries(Object.entries(headers).map(inHeader))) }),
    ...(followUp && { followUp: { ...followUp, arguments: inData(followUp.arguments) } }),
  };
}

/** The texts that a file may be. Only plain text can be judged. */
function readFile(bytes: Uint8Array): string[] {
  const wide = findUtf16Decoder(bytes)?.decode(bytes);
  if (wide || bytes.includes(0)) return wide ? [wide] : [];
  const text = binaryString(bytes);
  // Read byte by byte, a name in UTF-8 outside ASCII is not itself.
  return /[\x80-\xff]/.test(text) ? [text, new TextDecoder().decode(bytes)] : [text];
}

/** A file is delivered whole or not at all. */
function* findInFile(texts: string[], fields: Fields): Sliced<Field | undefined> {
  const search = new Search(fields);
  for (const text of texts) yield* search.inText(text);
  return (
    search.loose ??
    search.column ??
    [...search.withheld.values()].find((field) => !field.isCredential)
  );
}

function* withholdInBody(result: Result, search: Search, capability: Capability): Sliced<Result> {
  const { fields } = search;
  let shown = result;
  let refused: Field | undefined;
  if (result.kind === 'bytes') {
    if (fields.all.length > 0) refused = yield* findInFile(readFile(result.bytes), fields);
  } else if (result.kind === 'text') {
    // This is UTF-16 that the API labelled as something else.
    if (result.text.includes('\0'))
      refused = yield* findInFile([result.text.replaceAll('\0', '')], fields);
    const text = yield* search.inText(result.text);
    refused ??= search.loose ?? search.column;
    // The whole text may be a key or a token.
    shown = withData(result, text === result.text && !refused ? yield* search.inData(text) : text);
  } else {
    shown = withData(result, yield* search.inData(getData(result)));
    // Converting a table does not show which cells belong to a name that stands in one.
    const isConverted = ['csv', 'xml'].includes(capability.endpoint?.reply?.format ?? '');
    refused = search.column ?? (isConverted ? search.cell : undefined);
  }
  if (!refused) return shown;
  const error = new CapsmithError(
    'forbidden',
    `The reply of ${capability.id} names ${refused.name}, which the app withholds, in a form from which the field cannot be taken out. Ask for JSON records, or for a reply without that field.`,
  );
  throw capability.mutates ? error.afterWrite('done') : error;
}

/** The link to the next page may hold the last item's value of a field. */
function withholdInPage(result: Result, fields: Fields): Result {
  const read = PAGE.get(result);
  if (!read || fields.all.length === 0) return result;
  return PAGE.with(result, async () => {
    const page = await read();
    const search = new Search(fields);
    runAtOnce(search.inText(page.link ?? ''));
    const isNamed = search.withheld.size > 0 || search.loose || search.partial;
    return isNamed ? { ...page, isLinkWithheld: true } : page;
  });
}

export async function withholdInResult(
  result: Result,
  fields: Fields,
  capability: Capability,
  masker: Masker,
): Promise<Result> {
  const search = new Search(fields, masker);
  const shown = withholdInPage(
    await runInTurns(withholdInBody(result, search, capability)),
    fields,
  );
  const meta = result.meta && withholdInMeta(result.meta, search);
  return search.withheld.size > 0
    ? withMeta({ ...shown, meta }, { notes: writeNotes(search) })
    : shown;
}

/** A message may quote a value without naming its field. */
export function withholdEchoes(message: string, values: unknown[]): string {
  const echoes = new Set<string>();
  runAtOnce(
    mapJson(values, (value) => {
      const text = typeof value === 'string' || isNumeric(value) ? String(value) : '';
      if (
        text.length >= MIN_ECHO_LENGTH &&
        !WITHHELD.includes(text) &&
        echoes.size < MAX_ECHOED_VALUES
      )
        echoes.add(text).add(JSON.stringify(text).slice(1, -1));
      return value;
    }),
  );
  const hide = (text: string, echo: string): string => {
    if (echo.length >= DISTINCTIVE_LENGTH) return text.replaceAll(echo, WITHHELD);
    // A short value may stand inside a secret by chance, which must stay whole to be masked.
    const parts = text.split(/([A-Za-z0-9]{16,})/);
    return parts
      .map((part, index) => (index % 2 ? part : part.replaceAll(echo, WITHHELD)))
      .join('');
  };
  return [...echoes].sort((one, other) => other.length - one.length).reduce(hide, message);
}

/**
 * Prose can give a value anywhere, so an error that names a field loses the API's words.
 */
export function withholdInError(thrown: unknown, fields: Fields, masker: Masker): CapsmithError {
  const error = CapsmithError.from(thrown);
  const { code, message, apiStatus, retryAfterSeconds, writeNote, details } = error;
  const search = new Search(fields, masker);
  const mayQuote = apiStatus !== undefined || QUOTING_CODES.includes(code);
  const shown = mayQuote ? runAtOnce(search.inText(message, [], Boolean(fields.judging))) : message;
  const named = search.loose ?? search.partial ?? search.column;
  const brief = named && [
    apiStatus ? `The API answered ${apiStatus}.` : 'The call failed.',
    `Its message is not shown, because it names ${named.name}, which the app withholds.`,
    retryAfterSeconds && `Retry-After: ${retryAfterSeconds}`,
    writeNote,
  ];
  return error.with({
    message: brief?.filter(Boolean).join(' ') ?? withholdEchoes(shown, search.values),
    ...(details !== undefined && { details: runAtOnce(search.inData(copyJson(details))) }),
  });
}
