// Withholds fields from a result and from an error, and says that it did.
import { binaryString, utf16DecoderFor } from '../../runtime/core/bytes.js';
import type { Capability } from '../../runtime/core/declarations.js';
import { CapsmithError, type ErrorCode } from '../../runtime/core/error.js';
import { parseJson, stringifyJson } from '../../runtime/core/json.js';
import { WITHHELD } from '../../runtime/core/marks.js';
import { jsonOf, type Meta, type Result, withData, withMeta } from '../../runtime/core/result.js';
import { DISTINCTIVE_LENGTH } from '../../runtime/core/secrets/forms.js';
import { runAtOnce, runInTurns, type Sliced } from '../../runtime/core/slices.js';
import { PAGE } from '../paging/index.js';
import type { Field, Fields } from './fields.js';
import type { Findings } from './json-scan.js';
import { withholdIn } from './scan.js';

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
const MAX_ECHOED_VALUES = 100;

function notesOn(withheld: Set<Field>): string[] {
  const namesOf = (isCredential: boolean): string =>
    [...withheld]
      .filter((field) => field.isCredential === isCredential)
      .slice(0, MAX_LISTED_NAMES)
      .map(({ name }) => name.replace(/^\$\./, ''))
      .join(', ');
  const [fields, credentials] = [namesOf(false), namesOf(true)];
  return [
    fields && `The app withholds these fields, which show as ${WITHHELD}: ${fields}.`,
    credentials &&
      `These credentials show as ${WITHHELD}: ${credentials}. A person can get them with the CLI, or name them under "reveal" in the manifest.`,
  ].filter(Boolean);
}

/** A header is withheld under a field's name, with or without `X-` before it. */
function withholdInMeta<Reply extends { meta?: Meta }>(reply: Reply, fields: Fields): Reply {
  if (!reply.meta) return reply;
  const findings: Findings = { fields, withheld: new Set() };
  const { headers, followUp } = reply.meta;
  const meta = { ...reply.meta };
  const shown = ([name, value]: [string, string]): [string, string] => {
    const field = fields.labelled(name) ?? fields.labelled(name.replace(/^x-/, ''));
    if (field) findings.withheld.add(field);
    return [name, field ? WITHHELD : runAtOnce(withholdIn(value, 'text', findings))];
  };
  if (headers) meta.headers = Object.fromEntries(Object.entries(headers).map(shown));
  if (followUp) {
    const text = runAtOnce(withholdIn(stringifyJson(followUp.arguments), 'json', findings));
    meta.followUp = { ...followUp, arguments: parseJson(text) as Record<string, unknown> };
  }
  if (findings.withheld.size === 0) return reply;
  meta.notes = [...new Set([...(meta.notes ?? []), ...notesOn(findings.withheld)])];
  return { ...reply, meta };
}

function* withholdInBody(result: Result, fields: Fields, capability: Capability): Sliced<Result> {
  const findings: Findings = { fields, withheld: new Set() };
  let shown = result;
  let refused: Field | undefined;
  if (result.kind === 'bytes') {
    // A file is delivered whole or not at all, and only one that is plain text can be judged.
    const { bytes } = result;
    const wide = utf16DecoderFor(bytes)?.decode(bytes);
    if (wide) yield* withholdIn(wide, 'text', findings);
    else if (!bytes.includes(0)) {
      const text = binaryString(bytes);
      yield* withholdIn(text, 'text', findings);
      // Read byte by byte, a name in UTF-8 outside ASCII is not itself.
      if (/[\x80-\xff]/.test(text))
        yield* withholdIn(new TextDecoder().decode(bytes), 'text', findings);
    }
    refused = findings.loose ?? [...findings.withheld].find(({ isCredential }) => !isCredential);
    findings.withheld.clear();
  } else {
    const text = yield* withholdIn(
      result.kind === 'text' ? result.text : jsonOf(result),
      result.kind,
      findings,
    );
    shown = withData(result, result.kind === 'text' ? text : parseJson(text));
    // Converting a table does not show which cells belong to a name that stands in one.
    const isConverted = ['csv', 'xml'].includes(capability.endpoint?.reply?.format ?? '');
    if (result.kind === 'text') refused = findings.loose;
    else if (isConverted) refused = findings.cell;
  }
  refused ??= findings.column;
  if (refused) {
    const error = new CapsmithError(
      'forbidden',
      `The reply of ${capability.id} names ${refused.name}, which the app withholds, in a form from which the field cannot be taken out. Ask for JSON records, or for a reply without that field.`,
    );
    throw capability.mutates ? error.afterWrite('done') : error;
  }
  const notes = notesOn(findings.withheld);
  return notes.length > 0 ? withMeta(shown, { notes }) : result;
}

/** The link to the next page may hold the last item's value of a field. */
function withholdInPage(result: Result, fields: Fields): Result {
  const read = PAGE.get(result);
  if (!read) return result;
  const page: typeof read = async () => {
    const whole = await read();
    const findings: Findings = { fields, withheld: new Set() };
    runAtOnce(withholdIn(whole.link ?? '', 'text', findings));
    const isNamed = findings.withheld.size > 0 || findings.loose || findings.partial;
    return isNamed ? { ...whole, isLinkWithheld: true } : whole;
  };
  return PAGE.with(result, page);
}

export async function withholdInResult(
  result: Result,
  fields: Fields,
  capability: Capability,
): Promise<Result> {
  const shown = await runInTurns(withholdInBody(result, fields, capability));
  return withholdInPage(withholdInMeta(shown, fields), fields);
}

/** The strings and numbers in a JSON list, as JSON spells them. */
const scalarsIn = (json: string): string[] =>
  json.match(/(?<=[[:,]\s?")(?:[^"\\]|\\.)+(?="\s*[\],}])|(?<=[[:,]\s?)-?\d[\d.]*/g) ?? [];

/** Changes the text between the matches of `kept`, whose one group is the whole match. */
const outside = (kept: RegExp, text: string, change: (part: string) => string): string =>
  text
    .split(kept)
    .map((part, index) => (index % 2 ? part : change(part)))
    .join('');

/** A message may quote a value without naming its field. */
function withoutEchoes(message: string, values: string[]): string {
  const echoes = [...new Set(values)]
    .filter((text) => text.length >= MIN_ECHO_LENGTH && !WITHHELD.includes(text))
    .sort((one, other) => other.length - one.length);
  const hideOne = (text: string, echo: string): string => {
    if (echo.length >= DISTINCTIVE_LENGTH) return text.replaceAll(echo, WITHHELD);
    // A short value may stand inside a secret by chance, which must stay whole to be masked.
    return outside(/([A-Za-z0-9]{16,})/, text, (part) => part.replaceAll(echo, WITHHELD));
  };
  return echoes.reduce(hideOne, message);
}

/**
 * Prose can give a value anywhere, so an error that names a field loses the API's words.
 * `restored` holds the withheld values that were put into the write.
 */
export function withholdInError(
  thrown: unknown,
  fields: Fields,
  restored: unknown[] = [],
): unknown {
  const error = CapsmithError.from(thrown);
  const { code, message, apiStatus, retryAfterSeconds, writeNote } = error;
  const values: string[] = [];
  const findings: Findings = { fields, withheld: new Set(), values };
  const mayQuote = apiStatus !== undefined || QUOTING_CODES.includes(code);
  let shown = mayQuote ? runAtOnce(withholdIn(message, 'text', findings)) : message;
  const named = findings.loose ?? findings.partial ?? findings.column;
  if (named) {
    const start = apiStatus ? `The API answered ${apiStatus}.` : 'The call failed.';
    const reason = `Its message is not shown, because it names ${named.name}, which the app withholds.`;
    shown = [start, reason, retryAfterSeconds && `Retry-After: ${retryAfterSeconds}`, writeNote]
      .filter(Boolean)
      .join(' ');
  } else {
    shown = withoutEchoes(shown, [
      ...scalarsIn(`[${values.join()}]`).slice(0, MAX_ECHOED_VALUES),
      ...scalarsIn(stringifyJson(restored)),
      ...restored.filter((value) => typeof value === 'string'),
    ]);
  }
  if (error.details === undefined) return error.with({ message: shown });
  const details = parseJson(runAtOnce(withholdIn(stringifyJson(error.details), 'json', findings)));
  return error.with({ message: shown, details });
}
