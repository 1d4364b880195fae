// Paths as lists of segments, and the shapes that they may fit.
import type { Parameter } from '../../core/declarations.js';

/** In a route, this stands for one segment or more. Any other `{…}` stays within a segment. */
export const MANY = '{**}';

/** Each segment as the literal text around its placeholders. `null` is any number of segments. */
export type Shape = (string[] | null)[];

/** `racks/*` as `racks/{}`. */
const spellGlob = (glob: string): string =>
  glob.replace(/\*+/g, (stars) => (stars === '*' ? '{}' : MANY));

/** A path template in which each value that spans segments is spelled out. */
export const spellRoute = (
  path: string,
  parameters: Pick<Parameter, 'name' | 'segments'>[],
): string =>
  path.replace(/\{([^{}]*)\}/g, (placeholder, name) => {
    const glob = parameters.find((each) => each.segments && each.name === name)?.segments;
    return glob ? spellGlob(glob) : placeholder;
  });

/**
 * A route with MANY has two forms: one segment there, or several. All from the first MANY to the
 * last counts as one, which keeps the work of matching linear.
 */
export function listForms(route: string): string[] {
  const plain = route.replace(/\{(?!\*\*\})[^{}]*\}/g, '{}').split(/[?#]/, 1)[0] ?? '';
  const start = plain.indexOf(MANY);
  if (start < 0) return [plain];
  const [head, tail] = [plain.slice(0, start), plain.slice(plain.lastIndexOf(MANY) + MANY.length)];
  return [`${head}{}${tail}`, `${head}{}/${MANY}/{}${tail}`];
}

export const toShape = (segments: string[]): Shape =>
  segments.map((segment) => (segment === MANY ? null : segment.split('{}')));

function fitsSegment(literals: string[], text: string): boolean {
  const [first = '', last = ''] = [literals[0], literals.at(-1)];
  if (literals.length === 1) return text === first;
  let end = first.length;
  for (const literal of literals.slice(1, -1)) {
    const start = text.indexOf(literal, end + 1);
    if (start < 0) return false;
    end = start + literal.length;
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length > end;
}

export function fits(shape: Shape, segments: string[]): boolean {
  const gap = shape.indexOf(null);
  const spare = segments.length - shape.length;
  if (gap < 0 ? spare !== 0 : spare < -1) return false;
  return shape.every(
    (literals, index) =>
      !literals || fitsSegment(literals, segments[index > gap ? index + spare : index] ?? ''),
  );
}

export const fitsGlob = (glob: string, segments: string[]): boolean =>
  listForms(spellGlob(glob)).some((form) => fits(toShape(form.split('/')), segments));
