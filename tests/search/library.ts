// A lending library's API, written as many real ones are: no schema has a name, and there is one
// search for each kind.
const text = { type: 'string' };
const thing = (...fields) => ({
  type: 'object',
  properties: {
    id: { type: 'integer' },
    ...Object.fromEntries(fields.map((field) => [field, text])),
  },
});
const page = (items) => ({
  type: 'object',
  properties: { page: { type: 'integer' }, results: { type: 'array', items } },
});
const book = thing('title', 'isbn', 'blurb', 'published_on');
const author = thing('name', 'nationality', 'biography', 'birthday');
const shelf = thing('name', 'colour', 'visibility');

const json = (schema) => ({ content: { 'application/json': { schema } } });
const query = [{ name: 'query', in: 'query', required: true, schema: text }];
const bookIds = {
  required: true,
  ...json({ type: 'object', required: ['book_id'], properties: { book_id: { type: 'integer' } } }),
};
const nested = (depth) =>
  depth === 0
    ? { ...text, description: 'The innermost rule.' }
    : {
        type: 'object',
        properties: Object.fromEntries([...'abcdef'].map((key) => [key, nested(depth - 1)])),
      };

const operations = [
  ['get', '/search/book', 'Search books', page(book), { parameters: query }],
  ['get', '/search/author', 'Search authors', page(author), { parameters: query }],
  ['get', '/charts/popular', 'Get the most popular', page(book)],
  ['get', '/book/{id}', 'Get details', book],
  ['get', '/book/{id}/reviews', 'Get reviews', page(thing('verdict'))],
  ['get', '/author/{id}', 'Get details', author],
  ['get', '/shelves', 'List your shelves', page(shelf)],
  ['get', '/shelves/{id}', 'Get a shelf', shelf],
  ['post', '/shelves/{id}/entries', 'Create a shelf entry', thing(), { requestBody: bookIds }],
  ['delete', '/shelves/{id}', 'Delete a shelf'],
  ['get', '/cafes', 'List the cafés', page(thing('street'))],
  ['get', '/fines', '延滞料金の一覧を取得する', page(thing('amount'))],
  [
    'post',
    '/policies',
    'Create a policy',
    thing(),
    { requestBody: json({ type: 'object', properties: { rules: nested(5) } }) },
  ],
  ...[
    'branch',
    'event',
    'loan',
    'hold',
    'member',
    'room',
    'printer',
    'donation',
    'volunteer',
    'notice',
  ].flatMap((kind) => [
    ['get', `/${kind}`, `List each ${kind}`, page(thing(`${kind}_note`))],
    ['post', `/${kind}`, `Create a ${kind}. ${'It is recorded at once. '.repeat(30)}`, thing()],
    ['get', `/${kind}/{id}`, `Get a ${kind}`, thing(`${kind}_note`)],
    ['patch', `/${kind}/{id}`, `Update a ${kind}`, thing()],
  ]),
];

const paths = {};
for (const [method, path, summary, reply, more] of operations) {
  const parameters = path.includes('{id}')
    ? [{ name: 'id', in: 'path', required: true, schema: { type: 'integer' } }]
    : [];
  paths[path] = {
    ...paths[path],
    [method]: {
      summary,
      parameters,
      responses: { 200: { description: 'OK', ...(reply && json(reply)) } },
      ...more,
    },
  };
}

export const LIBRARY = { openapi: '3.1.0', info: { title: 'Library', version: '1' }, paths };
