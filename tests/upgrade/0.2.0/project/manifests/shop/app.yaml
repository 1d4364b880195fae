# yaml-language-server: $schema=../../node_modules/capsmith/schema/app.schema.json
name: shop
version: 0.1.0
description: Shop

api:
  auth: { id: { userInfo: { url: /user } } }
  openapi: ../../shop.yaml
  # Where calls and credentials go. The variable BASE_URL wins over it.
  # baseUrl: https://api.example.com

  # Choose operations by tag, path, method or id. "*" matches any text.
  # include: [{ method: GET }]
  # exclude: [{ path: /admin/* }]

  # Fix a parameter wherever it occurs, and hide it from callers.
  # fixed: { X-Tenant-Id: { variable: TENANT_ID } }

  # Settings for every operation that fits "match". Later rules win.
  # To have a person confirm every write, add: - { match: { mutates: true }, risk: high }
  # rules:

  # Changes to single operations, by id or by "METHOD /path": id, description, arguments, fixed, mutates, risk, exposed.
  # These are destructive, and hidden. To expose one, uncomment "operations:" and its line, and give the reason.
  # operations:
    # order.order.remove: { approved: "" } # DELETE /orders/{id}
