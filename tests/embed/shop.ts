// A small app with endpoints, a handler and an interceptor, for the tests of embedding.
export const SHOP = {
  'package.json': { type: 'module' },
  'manifests/shop/app.yaml': 'name: shop\nversion: 1.0.0\ninterceptors: ./interceptors.ts\n',
  'manifests/shop/interceptors.ts': `import type { Interceptor } from 'capsmith/runtime';
const nameCaller: Interceptor = (next) => (call) =>
  next({ ...call, onRequest: ({ headers }) => headers.set('X-On-Behalf-Of', call.caller.name) });
export default [nameCaller];
`,
  'manifests/shop/sales.yaml': `domain: sales
capabilities:
  sales.order.list:
    description: List the orders.
    endpoint: GET /orders
    input:
      page: { type: integer, minimum: 1 }
      state: { enum: [open, paid], default: open }
    output:
      type: array
      items: { type: object, required: [amount], properties: { amount: number } }
    paging: { style: page, argument: page, first: 1 }
  sales.order.create:
    description: Place an order.
    endpoint: POST /orders
    input:
      amount: { type: number, required: true }
      code: { type: string, pattern: '^[A-Z]+$' }
  sales.payout.execute:
    description: Pay out the takings.
    endpoint: POST /payouts
  sales.total.get:
    description: Add up the open orders.
    handler: true
    output: { type: object, required: [total], properties: { total: number } }
`,
  'domains/sales/index.ts': `import type { DomainFactory } from 'capsmith/runtime';
import type { SalesHandlers } from '../../generated/shop/handlers.js';
const createSales: DomainFactory<SalesHandlers> = (domain) => ({
  handlers: {
    salesTotalGet: async (_, { caller }) => {
      let total = 0;
      for await (const { amount } of domain.iterate('sales.order.list', {}, caller)) total += amount;
      return { total };
    },
  },
});
export default createSales;
`,
};

/** Two pages of orders that add up to 7. A write is answered with its own body. */
export function respond({ method, url, body }) {
  if (method === 'POST') return { body: body.length > 0 ? body : '{}' };
  const page = Number(new URL(url, 'http://api').searchParams.get('page') ?? 1);
  return { json: [[{ amount: 1 }, { amount: 2 }], [{ amount: 4 }]][page - 1] ?? [] };
}
