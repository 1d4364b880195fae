// Media types: how each is written, and which to choose where a document offers several.

import { FORM_TYPE, readEssence } from '../../runtime/client/media-type.js';
import type { Body } from '../../runtime/core/declarations.js';
import type { DocumentNode } from './document-node.js';

/** A Media Type Object, or what Swagger says in its place. */
export interface Media {
  type: string;
  schema: DocumentNode;
  /** Holds the examples and the encodings. */
  holder: DocumentNode;
}

const PREFERENCE = [
  /^application\/json$/,
  /merge-patch\+json$/,
  /^(?!.*(?:json-patch|\*)).*json/,
  /json/,
  /^(?:\*|application)\/\*$/,
  /urlencoded/,
  /^multipart\/form-data/,
  /^text\/plain/,
  /octet-stream/,
];
const BYTES =
  /^(?:image|audio|video|font)\/|octet-stream|[/+-](?:pdf|g?zip|tar|protobuf|cbor|msgpack)$|officedocument/;
const TEXT = /^text\/|[/+-](?:xml|ya?ml|toml|csv|sql|graphql|jwt|sdp|javascript)$/;

export const isJsonLines = (type: string): boolean => /ndjson|jsonl/i.test(type);

/** How a body of this type is written, where the type alone tells. */
export function findEncoding(type: string): Body['encoding'] | undefined {
  const essence = readEssence(type);
  if (isJsonLines(essence) || /json-seq|json-?stream|stream\+json/.test(essence)) return 'text';
  if (essence.includes('json')) return 'json';
  if (essence === FORM_TYPE) return 'form';
  if (essence.startsWith('multipart/')) return 'multipart';
  if (BYTES.test(essence)) return 'bytes';
  return TEXT.test(essence) ? 'text' : undefined;
}

export function listMedia(owner: DocumentNode): Media[] {
  const content = owner.get('content').children();
  return content.map((written) => {
    const holder = written.resolved();
    return { type: written.key.trim(), schema: holder.at('schema'), holder };
  });
}

/** Best first: the plainest JSON, then forms, text and bytes. Equals keep the document's order. */
export function byPreference(offered: Media[]): Media[] {
  const rank = ({ type }: Media): number => {
    const essence = readEssence(type);
    const isLines = essence.includes('json') && findEncoding(type) !== 'json';
    const index = isLines ? -1 : PREFERENCE.findIndex((pattern) => pattern.test(essence));
    return index === -1 ? PREFERENCE.length : index;
  };
  return offered.toSorted((one, other) => rank(one) - rank(other));
}

/**
 * Swagger lists `consumes` and `produces` apart from the schema, on the operation or else on the
 * document.
 */
export function listSwaggerTypes(operation: DocumentNode, key: 'consumes' | 'produces'): string[] {
  const holder = operation.has(key) ? operation : operation.top;
  return holder.words(key).flatMap((types) => types.split(/\s*,\s*/));
}
