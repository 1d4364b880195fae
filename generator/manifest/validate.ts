// Checks a manifest against the JSON Schema that editors use, and words what it finds.
import { readdirSync } from 'node:fs';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { compileFilter } from '../../plugins/filters/jmespath.js';
import { distinctBy } from '../../runtime/core/collections.js';
import { httpUrl } from '../../runtime/core/http-syntax.js';
import { isRecord, keyInPointer } from '../../runtime/core/json.js';
import { once } from '../../runtime/core/once.js';
import { isEnforced } from '../../runtime/core/schema/rules.js';
import { didYouMean, nearestName } from '../../runtime/core/suggestion.js';
import { require, toolkitPath } from '../toolkit.js';
import type { Report } from './format.js';
import { isSecretName } from './secrets.js';
import type { YamlFile } from './yaml.js';

export type ManifestKind = 'app' | 'domain' | 'policy';

const MAX_LISTED_KEYS = 24;
/** Required keys that the later checks can do without, so that what holds them is still checked. */
const MAY_LACK = ['name', 'version', 'domain', 'description'];
const TYPE_WORDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
};

function isFilter(expression: string): boolean {
  try {
    return Boolean(compileFilter(expression));
  } catch {
    return false;
  }
}

const FORMATS: Record<string, { validate(text: string): boolean; words: string }> = {
  regex: {
    validate: (pattern) => isEnforced('pattern', pattern),
    words: 'a JavaScript regular expression, with no slashes around it',
  },
  jmespath: { validate: isFilter, words: 'a JMESPath expression, such as meta.next' },
  'http-url': {
    validate: (text) => httpUrl(text) !== undefined && !/[{}]/.test(text),
    words: 'an address such as https://api.example.com/v1',
  },
};

const createAjv = once(() => {
  // Compiling is part of every run, so the schemas are neither checked nor optimised.
  const ajv = new Ajv({
    allErrors: true,
    verbose: true,
    strict: false,
    meta: false,
    validateSchema: false,
    ownProperties: true,
    code: { optimize: false },
    formats: FORMATS,
  });
  for (const name of readdirSync(toolkitPath('schema')))
    ajv.addSchema(require(toolkitPath(`schema/${name}`)), name);
  return ajv;
});

function findErrors(kind: ManifestKind, data: unknown): ErrorObject[] {
  const validate = createAjv().getSchema(`${kind}.schema.json`) as ValidateFunction;
  validate(data);
  // These only sum up, or spell out, another error in the list.
  return (validate.errors ?? []).filter(
    ({ keyword, schemaPath }) =>
      !['if', 'propertyNames'].includes(keyword) && !/\/oneOf\/\d+\/required$/.test(schemaPath),
  );
}

/** The path of the key that an error is about. */
function readPath({ instancePath, params, propertyName }: ErrorObject): string[] {
  const steps = instancePath.split('/').slice(1);
  const key = params.additionalProperty ?? params.property ?? propertyName;
  return [...steps.map(keyInPointer), ...(key === undefined ? [] : [key])];
}

const listKeys = ({ parentSchema }: ErrorObject): string[] =>
  Object.keys(parentSchema?.properties ?? {});

function adviseOnKey(key: string, error: ErrorObject): string {
  const known = listKeys(error);
  if (known.includes('variable') && (isSecretName(key) || ['value', 'key'].includes(key)))
    return ' A manifest never holds a secret: name its environment variable with "variable".';
  if (key === 'nullable') return ' Write "type: [string, null]" or the like.';
  if ((error.data as Record<string, unknown>)[key] === null && key.includes(' '))
    return ' Inside { }, put a text that holds a comma in quotes.';
  return (
    didYouMean(key, known) ||
    (known.length <= MAX_LISTED_KEYS ? ` Use one of: ${known.join(', ')}.` : ' Remove it.')
  );
}

/** What is wrong with a key. Its value is never repeated, since a misplaced one may be a secret. */
function explain(error: ErrorObject): string {
  const { keyword, params, parentSchema = {}, data, message } = error;
  switch (keyword) {
    case 'additionalProperties':
      return `is not a known key here.${adviseOnKey(params.additionalProperty, error)}`;
    case 'required':
      return `lacks "${params.missingProperty}". Add it.`;
    case 'dependencies':
      return `works only beside "${params.missingProperty}". Add that, or remove this.`;
    case 'type': {
      const types: string[] = [params.type].flat();
      const isUnquoted = types.includes('string') && typeof data === 'number';
      const advice =
        data === null ? ' Give it a value, or remove it.' : isUnquoted ? ' Put it in quotes.' : '';
      if (isUnquoted && parentSchema.patternErrorMessage) return parentSchema.patternErrorMessage;
      return `must be ${types.map((type) => TYPE_WORDS[type]).join(' or ')}.${advice}`;
    }
    case 'enum': {
      const choices: string[] = params.allowedValues.filter((choice: unknown) => choice !== null);
      return `must be one of: ${choices.join(', ')}.${typeof data === 'string' ? didYouMean(data, choices) : ''}`;
    }
    case 'const':
      return parentSchema.errorMessage ?? `must be ${params.allowedValue}.`;
    case 'format':
      return `must be ${FORMATS[params.format]?.words}.`;
    case 'pattern':
      return parentSchema.patternErrorMessage;
    case 'not':
    case 'oneOf':
      return parentSchema.errorMessage;
    case 'minItems':
    case 'minProperties':
      return `is empty. Fill it in, or remove it.`;
    case 'uniqueItems':
      return `holds an item twice. Remove one.`;
    default:
      return `${message}.`;
  }
}

function reportError(error: ErrorObject, report: Report): void {
  const path = readPath(error);
  const key = path.at(-1);
  const named = /^\d+$/.test(key ?? '') ? `This item of "${path.at(-2)}"` : `"${key}"`;
  report(path, `${key === undefined ? 'The file' : named} ${explain(error)}`);
}

/** Gives each misspelt key its nearest name, and says whether there was one. */
function renameMisspeltKeys(errors: ErrorObject[], file: YamlFile, report: Report): boolean {
  let hasRenamed = false;
  for (const error of errors) {
    const holder = error.data as Record<string, unknown>;
    const typed = error.params.additionalProperty;
    const meant =
      typed !== undefined && !isSecretName(typed) && nearestName(typed, listKeys(error));
    if (!meant || meant in holder) continue;
    reportError(error, report);
    file.rename(holder, typed, meant);
    hasRenamed = true;
  }
  return hasRenamed;
}

/** Says whether anything was removed. */
function removeWrongValues(errors: ErrorObject[], data: unknown): boolean {
  const isTolerated = ({ keyword, params }: ErrorObject): boolean =>
    ['oneOf', 'uniqueItems'].includes(keyword) || MAY_LACK.includes(params.missingProperty);
  const paths = errors.filter((error) => !isTolerated(error)).map(readPath);
  // From the last, so that removing a list's item does not move the others.
  for (const path of distinctBy(paths.reverse(), (each) => JSON.stringify(each))) {
    const holder = path.slice(0, -1).reduce((value, key) => Object(value)[key], data);
    if (Array.isArray(holder)) holder.splice(Number(path.at(-1)), 1);
    else if (isRecord(holder)) delete holder[path.at(-1) ?? ''];
  }
  return paths.length > 0;
}

/**
 * Those who know JSON Schema write `input` as one, which would declare the arguments "type" and
 * "properties".
 */
function unwrapInputSchemas(data: unknown, report: Report): void {
  const capabilities = isRecord(data) && isRecord(data.capabilities) ? data.capabilities : {};
  for (const [id, entry] of Object.entries(capabilities)) {
    if (!isRecord(entry) || !isRecord(entry.input)) continue;
    if (entry.input.type !== 'object' || !isRecord(entry.input.properties)) continue;
    report(
      ['capabilities', id, 'input'],
      '"input" is not one schema: put the arguments straight under it, each with "required: true" if it must be given.',
    );
    entry.input = entry.input.properties;
  }
}

/** Also mends `file.data` until the later checks can run on it, so that one run finds all. */
export function validateManifest(kind: ManifestKind, file: YamlFile, report: Report): void {
  unwrapInputSchemas(file.data, report);
  let errors = findErrors(kind, file.data);
  // What a misspelt key holds is checked in its turn.
  while (renameMisspeltKeys(errors, file, report)) errors = findErrors(kind, file.data);
  // A value of the wrong type breaks its other rules too, and one message is enough.
  const mistyped = new Set(
    errors.flatMap((each) => (each.keyword === 'type' ? each.instancePath : [])),
  );
  errors = errors.filter((each) => each.keyword === 'type' || !mistyped.has(each.instancePath));
  for (const error of errors) reportError(error, report);
  while (removeWrongValues(errors, file.data)) errors = findErrors(kind, file.data);
}
