// The capabilities that an app's domain files declare.
import type { Api } from '../../runtime/core/declarations.js';
import { getDomain } from '../../runtime/core/names.js';
import {
  type CapabilityManifest,
  type DomainManifest,
  type Located,
  listApis,
  locateApi,
  within,
} from '../manifest/format.js';
import type { Manifests } from '../manifest/read.js';
import { createSchemaReader } from '../manifest/schemas.js';
import { checkCapabilitySecrets } from '../manifest/secrets.js';
import { secretVariablesIn } from '../model/arguments.js';
import type { CapabilityModel, Route } from '../model/model.js';
import { type Settled, settle } from '../model/rules.js';
import { withMultiSegment } from '../model/segments.js';
import type { Selectable } from '../model/selector.js';
import { declareSignature } from '../model/signature.js';
import { headline } from '../naming/texts.js';
import { readTemplate } from '../openapi/path-template.js';
import type { Problem } from '../problems.js';
import type { WrittenParts } from './assemble.js';
import { bindApi } from './written-apis.js';
import { onlyForEndpoints, readEndpoint, readHandler } from './written-request.js';

function readRoute({
  endpoint,
  api = 'main',
  multiSegment,
}: CapabilityManifest): Route | undefined {
  const [method, path] = endpoint?.split(' ') ?? [];
  if (!method || !path) return undefined;
  return { api, method, path, template: () => withMultiSegment(readTemplate(path), multiSegment) };
}

/** A hand-written capability's tag is its domain. */
export const toSelectable = (id: string, http?: Route): Selectable => ({
  operation: { ...http, tags: [getDomain(id)] },
  ids: [id],
});

function checkHandler({ settings: { paging }, isOwn, report }: Settled): void {
  if (isOwn('reply')) report(['reply'], onlyForEndpoints('reply'));
  if (paging && (paging.style === 'link' || paging.style === 'cursor') && !paging.next)
    report(
      ['paging'],
      'A handler has no Link header, nor any other. Give "next", or use the style offset or page.',
    );
}

/** Mistakes are added to `problems`. */
export function declareWritten(
  { app, domains }: Manifests,
  apis: Map<string, Api>,
  problems: Problem[],
): WrittenParts {
  const schemas = createSchemaReader([app, ...domains], problems);
  const secretVariables: string[] = [];

  const declare = (id: string, file: Located<DomainManifest>): CapabilityModel => {
    const written = file.manifest.capabilities?.[id] as CapabilityManifest;
    const route = readRoute(written);
    // A handler takes the rules of the main API.
    const owner = listApis(app.manifest).find(({ key }) => key === (route?.api ?? 'main'));
    const own = { settings: written, locate: within(file.locate, 'capabilities', id) };
    const rules = { rules: owner?.api.rules, locate: locateApi(app, route?.api ?? 'main') };
    const subject = { id, method: route?.method };
    const settled = settle({ subject, ...rules, item: toSelectable(id, route), own }, problems);
    const { settings: entry, locate = own.locate, report } = settled;
    const http = readRoute(entry);

    checkCapabilitySecrets(entry, report);
    if (http) secretVariables.push(...secretVariablesIn([entry]));
    if (entry.handler) checkHandler(settled);
    const { domain } = file.manifest;
    if (domain && id.split('.').length === 3 && getDomain(id) !== domain)
      report(
        [],
        `${id} is in the file of the domain "${domain}". Begin its id with that word, or move it.`,
      );
    // An entry that is neither kind has been reported, and its arguments cannot be judged.
    const isJudged = Boolean(http) !== Boolean(entry.handler);
    const context = { entry, schemas, locate, report: isJudged ? report : () => {} };
    const request = http
      ? readEndpoint(http, bindApi(http, apis, context.report), owner?.api, context)
      : readHandler(context);
    if (entry.output !== undefined) {
      request.shape.output = schemas.output.read({
        entry: entry.output,
        locate: within(locate, 'output'),
      });
      request.isOutputWritten = true;
    }
    const description = entry.description?.trim() ?? '';
    return {
      id,
      title: entry.title ?? headline(description),
      description,
      keywords: entry.keywords,
      origin: 'manifest',
      source: file.file,
      place: () => locate(),
      http,
      signature: declareSignature(id, http, request, { ...settled, report: context.report }),
      ...settled.restrictions,
    };
  };

  const capabilities = domains.flatMap((file) =>
    Object.keys(file.manifest.capabilities ?? {}).map((id) => declare(id, file)),
  );
  schemas.checkDefaults();
  return {
    capabilities,
    apis: Object.fromEntries(apis),
    domainDescriptions: Object.fromEntries(
      domains.flatMap(({ manifest }) =>
        manifest.description ? [[manifest.domain, manifest.description.trim()]] : [],
      ),
    ),
    secretVariables,
    inputDefinitions: schemas.input.find,
    outputDefinitions: schemas.output.find,
  };
}
