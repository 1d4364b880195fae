// What every derived id must satisfy, on any document.
import { isEnglish } from '../../generator/naming/english.js';
import { isKnownWord, toWords } from '../../generator/naming/words.js';

const READS = /^(?:get|list|search|count|describe|inspect|read)$/;
const WRITES = /^(?:create|add|update|replace|write|set|upload|upsert|enable)$/;
const FRAMEWORK = /^(?:bean|dto|impl|controller|servlet|facade|using)$/;

function findContradiction({ id, http: { method }, mutates }) {
  const action = id.split('.')[2];
  if (method === 'DELETE') return READS.test(action) || WRITES.test(action);
  if (method === 'PUT' || method === 'PATCH') return READS.test(action);
  return method === 'GET' && !mutates && (WRITES.test(action) || action === 'delete');
}

/** One line for each fault in the ids of a document's capabilities. */
export function findUntrueNames(capabilities, document) {
  const written = new Set(
    document.operations.flatMap(({ path, operationId, tags, summary, description }) =>
      toWords([path, operationId, ...tags, summary ?? description?.slice(0, 200)].join(' ')),
    ),
  );
  return capabilities.flatMap((capability) => {
    const { id, http } = capability;
    const words = id.split('.').slice(0, 2).join('_').split('_');
    const isMangled = (word) =>
      !written.has(word) && written.has(`${word}s`) && !isEnglish(word) && !isKnownWord(word);
    const isFramework = (word) => FRAMEWORK.test(word) && !http.path.toLowerCase().includes(word);
    return [
      findContradiction(capability) && 'contradicts its method',
      words.some(isMangled) && 'mangles a word',
      id.split('.')[1].split('_').some(isFramework) && 'names a part of the server',
    ].flatMap((fault) => (fault ? `${id} (${http.method} ${http.path}) ${fault}` : []));
  });
}
