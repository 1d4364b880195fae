# yaml-language-server: $schema=../../schema/domain.schema.json
domain: noterp
description: The ERP site's employees and users, and raw requests to it.

schemas:
  sitePath:
    type: string
    minLength: 1
    description: A path on the site, such as /api/usuarios. Write {TOKEN} where the site expects its credential.
    examples: [/api/usuarios]
  query:
    type: object
    description: The query parameters, by name.

capabilities:
  noterp.employee.list:
    description: List the company's employees.
    endpoint: GET /service/serviceListaEmpleados.php/listaEmpleados/{TOKEN}

  noterp.user.list:
    description: List the site's user accounts.
    endpoint: GET /api/usuarios
    input:
      active:
        {
          type: boolean,
          default: true,
          wire: activo,
          description: "Active accounts, or else inactive ones.",
        }

  noterp.request.read:
    description: Send a GET to any path on the site. Some of its paths change data even on a GET, so prefer a dedicated capability.
    handler: true
    mutates: true
    input:
      path: { $ref: sitePath, required: true }
      query: { $ref: query }
    positional: [path]

  noterp.request.execute:
    description: Send any request to the site. It can change or delete data, so prefer a dedicated capability.
    handler: true
    mutates: true
    risk: high
    reason: It sends any request, so it can change or delete any record.
    input:
      method:
        {
          type: string,
          enum: [GET, POST, PUT, PATCH, DELETE],
          required: true,
          description: The HTTP method.,
        }
      path: { $ref: sitePath, required: true }
      query: { $ref: query }
      body: { type: [object, array], description: Sent as JSON. }
    positional: [method, path]
