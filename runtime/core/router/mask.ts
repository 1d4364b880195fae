// Keeps secrets out of all that leaves the router, and masks out of what is written back.
import { findUtf16Decoder, utf8Bytes } from '../bytes.js';
import type { Interceptor, RoutedCall } from '../call.js';
import { CapsmithError } from '../error.js';
import { FILE_SINK, type FileSink } from '../files.js';
import { findText } from '../find-text.js';
import { copyJson } from '../json.js';
import { Mark } from '../mark.js';
import { getData, type Result, withData, withMeta } from '../result.js';
import { MASK, type Masker } from '../secrets/masker.js';
import type { Secrets } from '../secrets/secrets.js';
import { runInTurns, type Sliced } from '../slices.js';
import { mapItems } from '../stream.js';
import { shortenMessage } from '../text.js';

const MAX_MESSAGE_LENGTH = 8000;
const MASKED_NOTE = `A secret in this result was replaced by ${MASK}. Do not write that text back.`;
const ANY_MASK = new Mark(MASK);

function maskError(thrown: unknown, masker: Masker): CapsmithError {
  const error = CapsmithError.from(thrown);
  const { message, writeNote, details } = error;
  return error.with({
    // A cut before the masking could leave half of a secret.
    message: shortenMessage(masker.mask(message), MAX_MESSAGE_LENGTH),
    ...(writeNote && { writeNote: masker.mask(writeNote) }),
    ...(details !== undefined && { details: masker.maskData(copyJson(details)) }),
  });
}

const holdsSecret = ({ id }: RoutedCall): CapsmithError =>
  new CapsmithError(
    'forbidden',
    `The file that ${id} returned holds one of this app's secrets. Masking it would damage the file, so it is not delivered. Fetch it from the API directly.`,
  );

function* maskBody(result: Result, masker: Masker, call: RoutedCall): Sliced<Result> {
  // Text with zeros in it is UTF-16 that the API labelled as something else.
  const wide = result.kind === 'text' && result.text.includes('\0') && utf8Bytes(result.text);
  const bytes = result.kind === 'bytes' ? result.bytes : wide && findUtf16Decoder(wide) && wide;
  if (bytes && (yield* masker.isInBytes(bytes)))
    throw call.capability.mutates ? holdsSecret(call).afterWrite('done') : holdsSecret(call);
  if (result.kind === 'bytes') return { ...result, contentType: masker.mask(result.contentType) };
  const data = yield* masker.maskInSlices(getData(result));
  // A handler passes on what its own calls masked, without their notes.
  const isHandlers = !call.capability.endpoint && !call.builtIn && !call.dryRun;
  if (data === getData(result) && !(isHandlers && findText(data, ANY_MASK))) return result;
  return withMeta(withData(result, data), { notes: [MASKED_NOTE] });
}

/** What stands beside the data: `meta`, and a download's name and type. */
function maskLabels(result: Result, masker: Masker): Result {
  const { download } = result;
  const masked = { ...result };
  if (download) {
    const { filename, contentType } = download;
    masked.download = { ...download, ...masker.maskData({ filename, contentType }) };
  }
  const meta = result.meta && masker.maskData(result.meta);
  return meta === result.meta ? masked : withMeta({ ...masked, meta }, { notes: [MASKED_NOTE] });
}

/** Each piece is checked before it is written, so no secret reaches the disk. */
function checkedSink(sink: FileSink, masker: Masker, call: RoutedCall): FileSink {
  async function* checked(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const hasSecret = masker.scanner();
    for await (const chunk of chunks) {
      if (hasSecret(chunk)) throw holdsSecret(call);
      yield chunk;
    }
  }
  return { ...sink, write: (chunks) => sink.write(checked(chunks)) };
}

async function maskResult(result: Result, masker: Masker, call: RoutedCall): Promise<Result> {
  return mapItems(
    maskLabels(await runInTurns(maskBody(result, masker, call)), masker),
    (item) => maskResult(item, masker, call),
    (thrown) => maskError(thrown, masker),
  );
}

function refuseMask(call: RoutedCall): void {
  // A script may name the mask, and each write that it makes is checked by itself.
  if (!call.capability.mutates || call.builtIn) return;
  const place = findText(call.arguments, ANY_MASK);
  if (place)
    throw new CapsmithError(
      'invalid_arguments',
      `${place.join('.')} holds ${MASK}, which stands for a secret that was hidden in an earlier result. Writing it would overwrite the real value, so nothing was sent. Send only what you mean to change.`,
    );
  ANY_MASK.refuseEncoded(call);
}

/** Nothing leaves the router unmasked, and every failure leaves it as a CapsmithError. */
export function maskSecrets(secrets: Secrets): Interceptor {
  return (next) => async (call) => {
    const masker = secrets.of(call.caller);
    try {
      refuseMask(call);
      const sink = FILE_SINK.get(call);
      const guarded = sink ? FILE_SINK.with(call, checkedSink(sink, masker, call)) : call;
      return await maskResult(await next(guarded), masker, call);
    } catch (thrown) {
      throw maskError(thrown, masker);
    }
  };
}
