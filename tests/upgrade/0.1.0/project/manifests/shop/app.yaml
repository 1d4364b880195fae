# yaml-language-server: $schema=../../node_modules/capsmith/schema/app.schema.json
name: shop
version: 0.1.0
description: Shop

api:
  openapi: ../../shop.yaml
  # Where calls and credentials go. The variable BASE_URL wins over it.
  # baseUrl: https://api.example.com

  # Choose operations by tag, path, method or id. "*" matches any text.
  # include: [{ method: GET }]
  # exclude: [{ path: /admin/* }]

  # Fix a parameter wherever it occurs, and hide it from callers.
  # fixed: { X-Tenant-Id: { variable: TENANT_ID } }

  # How lists go on, for --all and iterators. A read takes the first rule that fits it.
  paging:
    - { style: page, argument: page }

  # Changes to single operations, by id or by "METHOD /path": id, description, arguments, fixed, mutates, risk, exposed.
  # These are destructive, and hidden. To expose one, uncomment "operations:" and its line, and give the reason.
  # operations:
    # cart.cart.purge: { approved: "" } # POST /carts/purge
    # order.order.delete: { approved: "" } # DELETE /orders/{id}
  fixed:
    X-Tenant-Id: { variable: TENANT_ID }
  operations:
    GET /orders:
      id: sale.order.list
      arguments: { q: text }
    order.order.search: { mutates: false, reason: It only searches. }
    order.order.delete: { approved: Deleted orders can be restored. }
