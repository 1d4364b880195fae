// The APIs that hand-written endpoints use. They add the main API where app.yaml has none, and the
// credentials that paths ask for.

import { listKeyNames } from '../../runtime/client/credentials/credentials.js';
import type { Api, Endpoint } from '../../runtime/core/declarations.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import { type AppManifest, listApis } from '../manifest/format.js';
import { declareApi, nameMainVariable } from '../model/api.js';
import { listPlaceholders } from '../naming/route.js';
import type { ApiDocument } from '../openapi/document.js';
import type { EntryContext } from './wire-inputs.js';

const LOOKS_SECRET = /^[A-Z_]*(?:TOKEN|SECRET|PASSWORD|API_KEY)$/;

const reads = ({ credentials }: Api, variable: string): boolean =>
  Object.values(credentials).some((each) => each.variable === variable);

export class WrittenApis {
  readonly declared = new Map<string, Api>();
  /**
   * Those whose credentials the manifest or a document states. The others have only the default
   * bearer token.
   */
  readonly #stated = new Set<string>();

  constructor(app: AppManifest, documents: Map<string, ApiDocument>) {
    for (const { key, api } of listApis(app)) {
      this.declared.set(key, declareApi(key, api, documents.get(key)));
      if (api.auth || api.openapi) this.#stated.add(key);
    }
  }

  /** Gives the endpoint's API, and its security where that differs from the API's. */
  bind(
    key: string,
    path: string,
    { report }: EntryContext,
  ): { api: Api } & Pick<Endpoint, 'security'> {
    const api = this.declared.get(key) ?? declareApi(key, {});
    const keys = [...this.declared.keys()];
    if (keys.includes(key) || (key === 'main' && keys.length === 0)) this.declared.set(key, api);
    else if (key === 'main')
      report(['endpoint'], `The app has no main API. Add "api:" with one of: ${keys.join(', ')}.`);
    else
      report(
        ['api'],
        `There is no API "${key}".${didYouMean(key, keys) || ' Declare it under "apis" in app.yaml.'}`,
      );

    for (const name of listPlaceholders(path).filter(
      (each) => !listKeyNames(api, 'path').includes(each),
    )) {
      const owner = [...this.declared].find(([, each]) => reads(each, name))?.[0];
      if (name === 'TOKEN' || reads(api, name))
        api.credentials[`{${name}}`] = {
          type: 'key',
          in: 'path',
          name,
          variable: name === 'TOKEN' ? nameMainVariable(key) : name,
        };
      else if (owner)
        report(
          ['endpoint'],
          `{${name}} is a credential of the API "${owner}", and never goes to another. Use {TOKEN}, or add "api: ${owner}".`,
        );
      else if (LOOKS_SECRET.test(name))
        report(
          ['endpoint'],
          `{${name}} would be an argument that callers fill in. Declare it under "auth" in app.yaml with "in: path", or use {TOKEN}.`,
        );
    }
    // The default bearer token is only a guess at where the secret goes, and this path says where.
    const isInPath = listPlaceholders(path).some((name) =>
      listKeyNames(api, 'path').includes(name),
    );
    return isInPath && !this.#stated.has(key) ? { api, security: [] } : { api };
  }
}
