// The first domain of an app that has no document: one endpoint and one handler.
import { capabilityIdToServiceMethod, RESERVED_DOMAINS } from '../../runtime/core/names.js';
import type { ProjectFile } from '../model/model.js';
import { capitalised, toWords } from '../naming/words.js';
import { schemaLine } from './app-yaml.js';

/** Named after the app, since all of a project's apps share domains/. */
export function scaffoldDomain(app: string): string {
  const domain = toWords(app).join('_');
  // A domain's file cannot be app.yaml.
  return RESERVED_DOMAINS.includes(domain) || domain === 'app' ? `my_${domain}` : domain;
}

export function scaffoldFiles(app: string): ProjectFile[] {
  const domain = scaffoldDomain(app);
  const handlers = `${capitalised(capabilityIdToServiceMethod(domain))}Handlers`;
  const manifest = `${schemaLine('domain')}
domain: ${domain}
description: Two examples to replace with your own.

capabilities:
  # An endpoint needs no code. An input is a path parameter if the path names it.
  ${domain}.home.get:
    description: Fetch the API's home page.
    endpoint: GET /

  # A handler's code is in domains/${domain}/index.ts.
  ${domain}.greeting.get:
    description: Greet someone by name.
    handler: true
    input:
      name: { type: string, default: world, description: Whom to greet. }
    output:
      type: object
      properties:
        greeting: { type: string }
      required: [greeting]
`;
  const code = `import type { DomainFactory } from 'capsmith/runtime';
import type { ${handlers} } from '../../generated/${app}/handlers.js';

const createDomain: DomainFactory<${handlers}> = () => ({
  handlers: {
    ${capabilityIdToServiceMethod(`${domain}.greeting.get`)}: ({ name }) => ({ greeting: \`Hello, \${name}!\` }),
  },
});

export default createDomain;
`;
  return [
    { path: `manifests/${app}/${domain}.yaml`, text: manifest },
    { path: `domains/${domain}/index.ts`, text: code },
  ];
}
