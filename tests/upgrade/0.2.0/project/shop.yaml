openapi: 3.1.0
info: { title: Shop, version: "1" }
security: [{ id: [orders.read] }]
paths:
  /orders:
    get:
      tags: [orders]
      operationId: listOrders
      parameters:
        - { name: q, in: query, schema: { type: string } }
        - { name: page_size, in: query, schema: { type: integer } }
    post:
      tags: [orders]
      operationId: placeOrder
      security: [{ id: [orders.write] }]
      requestBody:
        content:
          application/json:
            schema: { type: object, properties: { item_name: { type: string } } }
  /orders/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    get: { tags: [orders], operationId: fetchOrder }
    delete: { tags: [orders], operationId: removeOrder }
  /orders/{id}/refunds:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    get: { tags: [Money back], operationId: OrdersRefunds_GetAll }
  /gift-cards/check:
    post: { operationId: checkBalance }
components:
  securitySchemes:
    id:
      type: oauth2
      flows:
        authorizationCode:
          authorizationUrl: /authorize
          tokenUrl: /token
          scopes: { orders.read: Read, orders.write: Write }
