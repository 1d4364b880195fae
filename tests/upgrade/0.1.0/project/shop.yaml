openapi: 3.1.0
info: { title: Shop, version: "1" }
paths:
  /orders:
    get:
      parameters:
        - { name: X-Tenant-Id, in: header, required: true, schema: { type: string } }
        - { name: q, in: query, schema: { type: string } }
        - { name: page, in: query, schema: { type: integer } }
        - { name: año, in: query, schema: { type: integer } }
      responses:
        "200": { description: Orders, content: { application/json: { schema: { type: array } } } }
  /orders/search: { post: {} }
  /orders/{id}: { delete: {} }
  /orders/{id}/line-items: { get: {} }
  /piggy-banks/{id}: { get: { operationId: getPiggyBank, tags: [piggy_banks] } }
  /settings/getdictionary: { get: { tags: [settings] } }
  /carts/purge: { post: {} }
