// Reads a list over MCP as a model would: by doing what each result offers.

/** A tool's result as `{data, nextPage, truncated, notes}`, whether or not it was cut. */
export function partsOf({ content }) {
  const [first, beside] = content.map(({ text }) => JSON.parse(text));
  return first?.truncated ? first : { ...beside, data: first };
}

/** `offerOf` gives the arguments to lay over the last call's, or nothing at the end. */
export async function follow(
  call,
  {
    input = {},
    itemsOf = (data) => data.rows,
    offerOf = (parts) => parts.nextPage?.arguments,
  } = {},
) {
  const [items, shown] = [[], []];
  try {
    for (let given = input; given; ) {
      const result = await call(given);
      shown.push(JSON.stringify(result));
      const parts = partsOf(result);
      items.push(...(itemsOf(parts.data) ?? []));
      const offer = offerOf(parts);
      given = offer && { ...given, ...offer };
    }
    return { items, shown };
  } catch (error) {
    if (!error.code) throw error;
    return { items, shown, error: error.message };
  }
}
