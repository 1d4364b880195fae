# yaml-language-server: $schema=../../schema/app.schema.json
name: noterp
version: 1.0.0
description: Employees, users and any other path of a NotERP site.

api:
  auth:
    # The site takes its credential in the path, wherever a path says {TOKEN}.
    token: { type: key, in: path, name: TOKEN }
  # The site answers 200 even when it refuses.
  failure: { when: "response == 'NOK'", message: mensaje }

gate:
  defaultUrl: "{BASE_URL}/service/servicePoliza.php/validaTokenPoliza"
  expect: { response: OK, vigente: true }
  cacheSeconds: 60
