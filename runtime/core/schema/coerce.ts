// The two readings that are not guesses: JSON text where only a structure fits, and an int64 given as digits.
import type { JsonSchema } from '../declarations.js';
import { CapsmithError } from '../error.js';
import { isRecord, parseJson } from '../json.js';
import { assertJsonLimits } from '../json-limits.js';
import { alternativesOf, branchesOf, type Definitions, typesOf } from './walk.js';

const MAX_ARGUMENT_DEPTH = 64;

/** What a schema says about one position in a value. Kept per position, so a call repeats none of this work. */
export class Position {
  readonly types: Set<string>;
  readonly formats: Set<string | undefined>;
  readonly #branches: JsonSchema[];
  readonly #definitions: Definitions;
  readonly #children = new Map<string | number, Position>();

  constructor(schemas: JsonSchema[], definitions: Definitions) {
    this.#branches = branchesOf({ anyOf: schemas }, definitions);
    this.#definitions = definitions;
    // A branch that names no type admits anything, text included.
    const isOpen = (branch: JsonSchema): boolean =>
      typesOf(branch, definitions).size === 0 && !branch.required;
    const alternatives = this.#branches.flatMap((branch) =>
      branch.type ? [] : alternativesOf(branch),
    );
    this.types = alternatives.some(isOpen) ? new Set() : typesOf({ anyOf: schemas }, definitions);
    this.formats = new Set(this.#branches.map((branch) => branch.format));
  }

  child(key: string | number): Position {
    const declared = (branch: JsonSchema): JsonSchema | undefined =>
      typeof key === 'number'
        ? branch.prefixItems?.[key]
        : branch.properties && Object.hasOwn(branch.properties, key)
          ? branch.properties[key]
          : undefined;
    // Undeclared keys and indexes share one position, so callers cannot grow the cache.
    const slot =
      this.#children.has(key) || this.#branches.some(declared)
        ? key
        : typeof key === 'number'
          ? -1
          : -2;
    let child = this.#children.get(slot);
    if (!child) {
      const schemas = this.#branches.map(
        (branch) =>
          declared(branch) ??
          (typeof key === 'number' ? branch.items : branch.additionalProperties),
      );
      child = new Position(schemas.filter(isRecord), this.#definitions);
      this.#children.set(slot, child);
    }
    return child;
  }
}

export interface Coerced {
  /** A copy, with each big integer as its nearest number, which is what the validator can read. */
  value: Record<string, unknown>;
  /** Puts the exact big integers back. */
  restoreDigits(): void;
}

function readText(text: string, { types, formats }: Position): unknown {
  if (types.size === 0 || types.has('string')) return text;
  if ((types.has('integer') || types.has('number')) && /^-?\d{1,40}$/.test(text)) {
    if (!Number.isSafeInteger(Number(text))) return BigInt(text);
    if (formats.has('int64') || formats.has('uint64')) return Number(text);
  }
  if (
    !/^\s*[[{]/.test(text) ||
    [...types].some((type) => !['object', 'array', 'null'].includes(type))
  )
    return text;
  assertJsonLimits(text);
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

function wasRounded(value: number, { types, formats }: Position): boolean {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return false;
  const isFloat = types.has('number') && (formats.has('float') || formats.has('double'));
  return !isFloat && (types.has('integer') || Math.abs(value) <= 2 ** 64);
}

export function coerceArguments(input: Record<string, unknown>, root: Position): Coerced {
  const restorers: (() => void)[] = [];
  const path: (string | number)[] = [];
  const refuse = (why: string): never => {
    throw new CapsmithError('invalid_arguments', `${path.join('.')} ${why}`);
  };
  const copy = (source: object, position: Position): object => {
    if (path.length >= MAX_ARGUMENT_DEPTH)
      throw new CapsmithError(
        'too_large',
        `${path[0]} is nested more than ${MAX_ARGUMENT_DEPTH} levels deep.`,
      );
    const isList = Array.isArray(source);
    const target: object = isList ? [] : {};
    for (const [key, given] of isList ? source.entries() : Object.entries(source)) {
      if (given === undefined && !isList) continue;
      path.push(key);
      const child = position.child(key);
      const value: unknown =
        typeof given === 'string'
          ? readText(given, child)
          : given instanceof Date
            ? given.toJSON()
            : given;
      if (typeof value === 'number' && !Number.isFinite(value)) refuse('is not a finite number.');
      if (typeof value === 'number' && wasRounded(value, child))
        refuse(
          'is an integer past 2^53, so it has already been rounded. Give it as a string of digits.',
        );
      if (typeof value === 'bigint' && !Number.isSafeInteger(Number(value)))
        restorers.push(() => setOwn(target, key, value));
      setOwn(
        target,
        key,
        typeof value === 'bigint'
          ? Number(value)
          : typeof value === 'object' && value !== null
            ? copy(value, child)
            : value,
      );
      path.pop();
    }
    return target;
  };
  return {
    value: copy(input, root) as Record<string, unknown>,
    restoreDigits: () => {
      for (const restore of restorers) restore();
    },
  };
}

function setOwn(target: object, key: string | number, value: unknown): void {
  // Assigning to this one name would change the prototype instead.
  if (key === '__proto__')
    Object.defineProperty(target, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  else (target as Record<string | number, unknown>)[key] = value;
}
