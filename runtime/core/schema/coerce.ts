// Copies a call's arguments, reading what can mean only one thing as that thing. A value that fits
// its schema as it was given is never changed.
import { CapsmithError } from '../error.js';
import { isRecord, setOwn } from '../json.js';
import { Decimal, exactNumber, isJsonNumber } from '../numbers.js';
import { assertJsonLimits, parseIfJson } from '../read-json.js';
import { type Fault, MAX_FAULTS } from './faults.js';
import type { Position } from './position.js';
import type { Validator } from './validator.js';

export interface CoercionOptions {
  /** Fills in every default, and not only those of required values. */
  applyDefaults?: boolean;
  /** Why null or "" cannot be read as "not given" here. Without it, they are left out. */
  blankDoubt?: string;
  /** The arguments that have no way to carry a null, such as those in the query. */
  nullless?: ReadonlySet<string>;
  /** The schema is not to be trusted, so only digits that no double holds are read. */
  asGiven?: boolean;
}

type Values = Record<string, unknown>;

const MAX_ARGUMENT_DEPTH = 64;
const ROUNDED =
  'is an integer past 2^53, so it may already have been rounded. Give it as a string of digits';

const takesNumber = ({ types }: Position): boolean => types.has('integer') || types.has('number');

/** The value that `text` spells in one of the position's other types, or else the text. */
function readText(text: string, position: Position): unknown {
  const { types, formats } = position;
  if (takesNumber(position)) {
    if (isJsonNumber(text)) return exactNumber(text);
    // Tools list an int64 as any digits. Elsewhere "007" is more likely a code than a number.
    if (/^-?\d{1,40}$/.test(text) && (formats.has('int64') || formats.has('uint64')))
      return exactNumber(String(BigInt(text)));
  }
  if (types.has('boolean') && /^(?:true|false)$/i.test(text)) return text.length === 4;
  if (!(types.has('object') || types.has('array')) || !/^\s*[[{]/.test(text)) return text;
  assertJsonLimits(text);
  return parseIfJson(text);
}

/** A Decimal may come from another copy of the runtime than the one in a built app. */
function asJson(given: unknown): unknown {
  if (typeof given !== 'object') return given;
  if (given instanceof Date) return given.toJSON();
  if (!(given instanceof Number)) return given;
  return isJsonNumber(String(given)) ? exactNumber(String(given)) : Number(given);
}

function otherReading(value: unknown, position: Position): unknown {
  if (typeof value === 'string') return readText(value, position);
  const isExact = Number.isSafeInteger(value) || typeof value === 'bigint';
  return isExact && position.types.has('string') ? String(value) : value;
}

function wasRounded(value: number, { types, formats }: Position): boolean {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return false;
  const isFloat = types.has('number') && (formats.has('float') || formats.has('double'));
  return !isFloat && (types.has('integer') || Math.abs(value) <= 2 ** 64);
}

export class Coercion {
  /** What is wrong that the schema alone would not show, or would explain less well. */
  readonly faults: Fault[] = [];
  readonly #validator: Validator;
  readonly #options: CoercionOptions;
  readonly #path: (string | number)[] = [];

  constructor(validator: Validator, options: CoercionOptions) {
    this.#validator = validator;
    this.#options = options;
  }

  /** `isSettled` says that an enclosing value fits one of its alternatives as it is. */
  copy(given: unknown, position: Position, isSettled = false): unknown {
    const value = this.#read(given, position, isSettled);
    if (!Array.isArray(value) && !isRecord(value)) return value;
    if (this.#path.length >= MAX_ARGUMENT_DEPTH) throw tooDeep(this.#path[0]);
    if (position.isUnion && !isSettled) {
      assertDepth(value, MAX_ARGUMENT_DEPTH - this.#path.length, this.#path[0]);
      isSettled = this.#validator.fits(value, position.schema);
    }
    return Array.isArray(value)
      ? Array.from(value, (item, index) => this.#copyChild(index, item, position, isSettled))
      : this.#copyRecord(value, position, isSettled);
  }

  #read(given: unknown, position: Position, isSettled: boolean): unknown {
    const value = asJson(given);
    if (typeof value === 'number') {
      if (!Number.isFinite(value)) this.#refuse('is not a finite number');
      else if (wasRounded(value, position)) this.#refuse(ROUNDED);
    }
    if (typeof value === 'bigint' && Number.isSafeInteger(Number(value)))
      return this.#read(Number(value), position, isSettled);
    const other = isSettled ? value : otherReading(value, position);
    if (Object.is(other, value) || this.#validator.fits(value, position.schema)) return value;
    const isLong = typeof other === 'bigint' || other instanceof Decimal;
    if (this.#options.asGiven) return isLong ? other : value;
    // Where the value's own type is wanted too, its fault is the one to report.
    const hasWantedType =
      typeof value === 'string' ? position.types.has('string') : takesNumber(position);
    if (!hasWantedType) return other;
    assertDepth(other, MAX_ARGUMENT_DEPTH - this.#path.length, this.#path[0]);
    return this.#validator.fits(other, position.schema) ? other : value;
  }

  #copyChild(key: string | number, item: unknown, holder: Position, isSettled: boolean): unknown {
    this.#path.push(key);
    const copied = this.copy(item, holder.child(key), isSettled);
    this.#path.pop();
    return copied;
  }

  #copyRecord(source: Values, position: Position, isSettled: boolean): Values {
    const { applyDefaults, asGiven } = this.#options;
    const target: Values = {};
    for (const key of Object.keys(source)) {
      const item = source[key];
      const isBlank = (item === null || item === '') && !isSettled && !asGiven;
      if (item !== undefined && !(isBlank && this.#meansNotGiven(key, item, position)))
        setOwn(target, key, this.#copyChild(key, item, position, isSettled));
    }
    for (const [key, fallback] of position.defaults)
      if (!Object.hasOwn(target, key) && (applyDefaults || position.demands(key, target)))
        setOwn(target, key, this.#copyChild(key, fallback, position, false));
    return target;
  }

  #meansNotGiven(key: string, blank: null | '', holder: Position): boolean {
    const { blankDoubt, nullless } = this.#options;
    if (!holder.declares(key) || (holder.required.has(key) && !holder.defaults.has(key)))
      return false;
    if (!blankDoubt && blank === null && this.#path.length === 0 && nullless?.has(key)) return true;
    if (this.#validator.fits(blank, holder.child(key).schema)) return false;
    if (blankDoubt)
      this.#refuse(
        `cannot be ${JSON.stringify(blank)}, ${blankDoubt}. Give a value, or leave it out`,
        key,
      );
    return true;
  }

  #refuse(message: string, ...below: string[]): void {
    if (this.faults.length < MAX_FAULTS)
      this.faults.push({ path: [...this.#path, ...below], message });
  }
}

const tooDeep = (name: unknown = 'An argument'): CapsmithError =>
  new CapsmithError('too_large', `${name} is nested more than ${MAX_ARGUMENT_DEPTH} levels deep.`);

/** The validator follows a value as far as it goes, so its depth is checked first. */
function assertDepth(value: unknown, levels: number, name: unknown): void {
  if (!Array.isArray(value) && !isRecord(value)) return;
  if (levels <= 0) throw tooDeep(name);
  for (const item of Object.values(value)) assertDepth(item, levels - 1, name);
}
