// Withholds fields from a result and from an error, and says that it did.
import { binaryString } from '../core/bytes.js';
import type { Capability } from '../core/declarations.js';
import { CapsmithError, type ErrorCode } from '../core/error.js';
import { parseJson, stringifyJson } from '../core/json.js';
import { WITHHELD } from '../core/marks.js';
import { type Meta, type Result, WRITE_WAS_DONE, withMeta } from '../core/result.js';
import { runAtOnce, runInTurns, type Sliced } from '../core/slices.js';
import type { Field, Fields } from './fields.js';
import type { Findings } from './json-scan.js';
import { withholdIn } from './scan.js';

const MAX_LISTED_NAMES = 10;
/** The errors that may quote a reply. */
const QUOTING_CODES: ErrorCode[] = ['api_error', 'internal', 'not_found', 'conflict'];
/** What follows the API's words in a message, and must outlast them. */
const ADVICE =
  /(?:^Retry-After: \d+$|The write was done[^.]*\.|The outcome is unknown:[^.]*\.[^.]*\.)/gm;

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
    if (!bytes.includes(0)) {
      const text = binaryString(bytes);
      yield* withholdIn(text, 'text', findings);
      // Read byte by byte, a name in UTF-8 outside ASCII is not itself.
      if (/[\x80-\xff]/.test(text))
        yield* withholdIn(new TextDecoder().decode(bytes), 'text', findings);
    }
    refused = findings.loose ?? [...findings.withheld].find(({ isCredential }) => !isCredential);
    findings.withheld.clear();
  } else {
    shown = { ...result, text: yield* withholdIn(result.text, result.kind, findings) };
    refused = result.kind === 'text' ? findings.loose : undefined;
  }
  refused ??= findings.column;
  if (refused)
    throw new CapsmithError(
      'forbidden',
      `The reply of ${capability.id} names ${refused.name}, which the app withholds, in a form from which the field cannot be taken out. Ask for JSON records, or for a reply without that field.${capability.mutates ? ` ${WRITE_WAS_DONE}` : ''}`,
    );
  const notes = notesOn(findings.withheld);
  return notes.length > 0 ? withMeta(shown, { notes }) : result;
}

export async function withholdInResult(
  result: Result,
  fields: Fields,
  capability: Capability,
): Promise<Result> {
  return withholdInMeta(await runInTurns(withholdInBody(result, fields, capability)), fields);
}

/** Prose can give a value anywhere, so an error that names a field loses the API's words. */
export function withholdInError(thrown: unknown, fields: Fields): unknown {
  const { code, message, apiStatus } = CapsmithError.from(thrown);
  if (apiStatus === undefined && !QUOTING_CODES.includes(code)) return thrown;
  const findings: Findings = { fields, withheld: new Set() };
  let shown = runAtOnce(withholdIn(message, 'text', findings));
  const named = findings.loose ?? findings.partial ?? findings.column;
  if (named) {
    const start = apiStatus ? `The API answered ${apiStatus}.` : 'The call failed.';
    const reason = `Its message is not shown, because it names ${named.name}, which the app withholds.`;
    shown = [start, reason, ...(message.match(ADVICE) ?? [])].join(' ');
  }
  return shown === message ? thrown : new CapsmithError(code, shown, apiStatus);
}
