// Numbers that a double would change: an integer is kept as a bigint, and any other as a Decimal.

export type Numeric = number | bigint | Decimal;

const JSON_NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;
/** Exact arithmetic on more digits or a larger exponent than this would take seconds. */
const MAX_DIGITS = 1000;

export const isJsonNumber = (text: string): boolean => JSON_NUMBER.test(text);

/**
 * A number with more digits than a double holds. Arithmetic sees the nearest double, while
 * `String(value)`, `stringifyJson` and every request give all the digits.
 */
export class Decimal extends Number {
  readonly digits: string;

  constructor(digits: string) {
    super(digits);
    // The digits are written into JSON as they are.
    if (!isJsonNumber(digits)) throw new TypeError('A Decimal needs a number in JSON syntax.');
    this.digits = digits;
    Object.freeze(this);
  }

  override toString(): string {
    return this.digits;
  }

  toJSON(): number {
    decimalsWritten++;
    return this.valueOf();
  }
}

/** Tells `stringifyJson` that the built-in writer has met a Decimal, and so saves it a walk. */
export let decimalsWritten = 0;

export const isNumeric = (value: unknown): value is Numeric =>
  typeof value === 'number' || typeof value === 'bigint' || value instanceof Decimal;

/** The value is `significand` times ten to the `exponent`, and the significand ends in no zero. */
function splitNumber(value: Numeric | string): { significand: string; exponent: number } {
  const [, sign = '', whole = '', fraction = '', power = 0] = JSON_NUMBER.exec(String(value)) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  if (end === 0) return { significand: '0', exponent: 0 };
  const exponent = Number(power) - fraction.length + digits.length - end;
  return { significand: sign + digits.slice(0, end), exponent };
}

/** The same text for equal numbers, however they are held or spelt. */
export function canonicalNumber(value: Numeric | string): string {
  const { significand, exponent } = splitNumber(value);
  return `${significand}e${exponent}`;
}

/** The number that JSON text spells: a double wherever that is written back as the same value. */
export function exactNumber(text: string): Numeric {
  const double = Number(text);
  if (/^-?\d+$/.test(text)) {
    if (Number.isSafeInteger(double)) return double;
    return text.length > MAX_DIGITS ? new Decimal(text) : BigInt(text);
  }
  const isKept = String(double) === text || canonicalNumber(double) === canonicalNumber(text);
  return isKept ? double : new Decimal(text);
}

/** Digits to send as they are, typed as the number that they stand for. */
export const decimal = (digits: string): number => new Decimal(digits) as unknown as number;

/** A service method gives a long integer as its digits, and a long decimal as a Decimal. */
export function serviceNumber(digits: string): unknown {
  if (/^-?\d+$/.test(digits)) return digits;
  // Some servers print every double to 17 places, and 19.989999999999998 is then simply 19.99.
  const isDouble = canonicalNumber(Number(digits).toPrecision(17)) === canonicalNumber(digits);
  return isDouble ? Number(digits) : new Decimal(digits);
}

/** Both numbers as integers on one scale, or nothing if they are too long for that. */
function onOneScale(...pair: [Numeric, Numeric]): [bigint, bigint, exponent: number] | undefined {
  const parts = pair.map(splitNumber);
  const lowest = Math.min(...parts.map(({ exponent }) => exponent));
  const [one, other] = parts.map(({ significand, exponent }) =>
    significand.length + exponent - lowest <= MAX_DIGITS
      ? BigInt(significand) * 10n ** BigInt(exponent - lowest)
      : undefined,
  );
  return one === undefined || other === undefined ? undefined : [one, other, lowest];
}

/** Negative if `one` is the smaller, and zero if they are equal. */
export function compareNumbers(one: Numeric, other: Numeric): number {
  const [first, second] = [Number(one), Number(other)];
  if (first !== second) return first < second ? -1 : 1;
  if (typeof one === 'number' && typeof other === 'number') return 0;
  const [left, right] = onOneScale(one, other) ?? [String(one), String(other)];
  return left === right ? 0 : left < right ? -1 : 1;
}

export const isInteger = (value: Numeric): boolean =>
  typeof value === 'number' ? Number.isInteger(value) : splitNumber(value).exponent >= 0;

/** In decimal arithmetic, since as doubles 0.07 is no multiple of 0.01. */
export function isMultipleOf(value: Numeric, step: Numeric): boolean {
  const [dividend, divisor] = onOneScale(value, step) ?? [];
  return dividend !== undefined && divisor !== undefined && (!divisor || dividend % divisor === 0n);
}

/** In decimal arithmetic, so that 0.1 and 0.2 make 0.3. */
export function addNumbers(one: Numeric, other: Numeric): Numeric {
  if (Number.isSafeInteger(one) && Number.isSafeInteger(other)) {
    const sum = Number(one) + Number(other);
    if (Number.isSafeInteger(sum)) return sum;
  }
  const scaled = onOneScale(one, other);
  if (!scaled) throw new RangeError(`A sum has over ${MAX_DIGITS} digits.`);
  const [sum, exponent] = [scaled[0] + scaled[1], scaled[2]];
  if (Math.abs(exponent) > MAX_DIGITS) return exactNumber(`${sum}e${exponent}`);
  if (exponent >= 0) return exactNumber(String(sum * 10n ** BigInt(exponent)));
  const digits = String(sum < 0n ? -sum : sum).padStart(1 - exponent, '0');
  return exactNumber(
    `${sum < 0n ? '-' : ''}${digits.slice(0, exponent)}.${digits.slice(exponent)}`,
  );
}
