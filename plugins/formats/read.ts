// A reply in the format that the manifest names.
import {
  createEncodingError,
  findEncoding,
  isHtml,
  type Reply,
  type ReplyContext,
  readText,
  startsLikeJson,
  tryJson,
} from '../../runtime/client/index.js';
import { CapsmithError, jsonResult, type Result, runInTurns } from '../../runtime/core/index.js';
import { readCsv } from './csv.js';
import { readXml } from './xml.js';

export async function readFormat(
  reply: Reply,
  { call, api, endpoint }: ReplyContext,
): Promise<Result> {
  const { format, delimiter, lists } = endpoint.reply ?? {};
  if (reply.body.length === 0) return jsonResult(format === 'csv' ? [] : null);
  const text = readText(reply, api.charset);
  if (text === undefined) throw createEncodingError(findEncoding(reply, api.charset) ?? 'utf-8');
  // Many APIs report a failure in JSON.
  const json = startsLikeJson(text) && (await tryJson(text));
  if (json) return json;
  const describe = (cause: string): CapsmithError =>
    new CapsmithError(
      'api_error',
      `The reply is not the ${format?.toUpperCase()} that "reply" in the manifest expects: ${cause}.`,
    );
  if (isHtml(text)) {
    const error = describe('it is an HTML page');
    // It may be a sign-in page, and then the API never saw the write.
    throw call.capability.mutates ? error.afterWrite('unknown') : error;
  }
  try {
    return jsonResult(
      await runInTurns<unknown>(format === 'csv' ? readCsv(text, delimiter) : readXml(text, lists)),
    );
  } catch (error) {
    throw describe((error as Error).message.replace(/\.$/, ''));
  }
}
