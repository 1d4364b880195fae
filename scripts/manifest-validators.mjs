// The source of the manifests' validators. Compiling their schemas would otherwise be a large part
// of every run.
import { readFileSync } from 'node:fs';
import { _, Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';

export function printManifestValidators() {
  const texts = ['app', 'domain', 'shared']
    .map((kind) => `${kind}.schema.json`)
    .map((name) => [name, readFileSync(`schema/${name}`, 'utf8')]);
  // Only the formats' names matter here. generator/manifest/validate.ts supplies their checks.
  const formats = texts
    .flatMap(([, text]) => [...text.matchAll(/"format": "([\w-]+)"/g)])
    .map(([, name]) => [name, { validate: () => true }]);
  const ajv = new Ajv({
    allErrors: true,
    verbose: true,
    strict: false,
    meta: false,
    validateSchema: false,
    ownProperties: true,
    formats: Object.fromEntries(formats),
    code: { source: true, formats: _`formats` },
  });
  for (const [name, text] of texts) ajv.addSchema(JSON.parse(text), name);
  const code = standaloneCode(ajv, { app: 'app.schema.json', domain: 'domain.schema.json' });
  return `module.exports = (formats) => { const exports = {}; ${code}; return exports; };`;
}
