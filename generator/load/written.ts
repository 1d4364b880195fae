// The capabilities that an app's domain files declare.
import { getDomain } from '../../runtime/core/names.js';
import {
  type CapabilityManifest,
  type DomainManifest,
  type Locate,
  type Located,
  listApis,
  within,
} from '../manifest/format.js';
import type { Manifests } from '../manifest/read.js';
import { SchemaReader } from '../manifest/schemas.js';
import { findSecretsInCapability } from '../manifest/secrets.js';
import { secretVariablesIn } from '../model/arguments.js';
import { resolveFlags } from '../model/flags.js';
import type { CapabilityModel, Route, Signature } from '../model/model.js';
import { withReply } from '../model/reply.js';
import { applyRules, type LayeredSettings } from '../model/rules.js';
import { multiSegmentFault, withMultiSegment } from '../model/segments.js';
import type { Selectable } from '../model/selector.js';
import { checkArgumentSettings } from '../model/signature-check.js';
import { headline } from '../naming/texts.js';
import type { ApiDocument } from '../openapi/document.js';
import { readTemplate } from '../openapi/path-template.js';
import type { Problem } from '../problems.js';
import type { WrittenParts } from './assemble.js';
import type { EntryContext } from './wire-inputs.js';
import { WrittenApis } from './written-apis.js';
import { endpointArguments, handlerArguments } from './written-signature.js';

interface Surroundings {
  apis: WrittenApis;
  schemas: SchemaReader;
  problems: Problem[];
}

/** A capability's entry with the rules that fit it laid underneath. */
interface RuledEntry extends Pick<LayeredSettings, 'findLayer'> {
  entry: CapabilityManifest;
  locate: Locate;
}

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

/** A handler takes the rules of the main API. */
function withRules(
  id: string,
  entry: CapabilityManifest,
  domain: Located<DomainManifest>,
  app: Manifests['app'],
): RuledEntry {
  const http = readRoute(entry);
  const owner = listApis(app.manifest).find(({ key }) => key === (http?.api ?? 'main'));
  const own = { settings: entry, locate: within(domain.locate, 'capabilities', id) };
  const { settings, locate, findLayer } = applyRules({
    rules: owner?.api.rules,
    locate: within(app.locate, ...(owner?.path ?? [])),
    item: toSelectable(id, http),
    own,
    mutates: (layered) => resolveFlags({ id, method: http?.method, ...layered }).flags.mutates,
  });
  // A handler sends no request, so a rule has nothing to fix in it.
  const ruled = http ? settings : { ...settings, fixed: entry.fixed, reply: entry.reply };
  return { entry: ruled, locate: locate ?? own.locate, findLayer };
}

function toSignature(
  entry: CapabilityManifest,
  http: Route | undefined,
  apis: WrittenApis,
  context: EntryContext,
): Signature {
  const { api, security } = http ? apis.bind(http.api, http.path, context) : {};
  const { input, positional, endpoint } =
    http && api ? endpointArguments(entry, http, api, context) : handlerArguments(entry, context);
  const signature: Signature = {
    input,
    ...(entry.output !== undefined && {
      output: context.schemas.read(entry.output, within(context.locate, 'output'), 'output'),
    }),
    ...(endpoint && { endpoint: { ...endpoint, security } }),
    ...(entry.failure !== undefined && { failure: entry.failure }),
    ...(entry.paging && { paging: entry.paging }),
    positional: entry.positional ?? positional,
    aliases: entry.aliases ?? {},
  };
  return withReply(signature, { settings: entry.reply, isOutputWritten: 'output' in entry });
}

function declareCapability(
  id: string,
  { entry, locate, findLayer }: RuledEntry,
  domain: Located<DomainManifest>,
  around: Surroundings,
): CapabilityModel {
  const { apis, schemas, problems } = around;
  const context: EntryContext = {
    schemas,
    locate,
    report: (path, message) => problems.push({ place: locate(...path), message }),
  };
  const http = readRoute(entry);
  const resolved = resolveFlags({ id, method: http?.method, settings: entry, locate, findLayer });
  problems.push(...resolved.problems, ...findSecretsInCapability(entry, locate));

  // An entry that is neither kind has been reported, and without its kind its arguments cannot be
  // judged.
  const isJudged = Boolean(http) !== Boolean(entry.handler);
  const signature = toSignature(
    entry,
    http,
    apis,
    isJudged ? context : { ...context, report: () => {} },
  );
  if (isJudged) problems.push(...checkArgumentSettings(id, entry, signature, locate));
  const stray =
    !findLayer('multiSegment')?.match &&
    multiSegmentFault(() => readTemplate(http?.path ?? ''), entry.multiSegment);
  if (stray) context.report(['multiSegment'], stray);
  if (entry.reply && entry.handler)
    context.report(['reply'], '"reply" is for endpoints, and this is a handler. Remove it.');
  if (
    entry.paging &&
    entry.handler &&
    (entry.paging.style === 'link' || entry.paging.style === 'cursor') &&
    !entry.paging.next
  )
    context.report(
      ['paging'],
      'A handler has no Link header, nor any other. Give "next", or use the style offset or page.',
    );
  if (
    domain.manifest.domain &&
    id.split('.').length === 3 &&
    getDomain(id) !== domain.manifest.domain
  )
    context.report(
      [],
      `${id} is in the file of the domain "${domain.manifest.domain}". Begin its id with that word, or move it.`,
    );
  const description = entry.description?.trim() ?? '';
  return {
    id,
    title: entry.title ?? headline(description),
    description,
    ...resolved.flags,
    withhold: entry.withhold,
    reveal: entry.reveal,
    keywords: entry.keywords,
    origin: 'manifest',
    source: domain.file,
    place: () => locate(),
    ...(http && { http }),
    signature,
  };
}

/** Mistakes are added to `problems`. */
export function declareWritten(
  { app, domains }: Manifests,
  documents: Map<string, ApiDocument>,
  problems: Problem[],
): WrittenParts {
  const schemas = new SchemaReader([app, ...domains], problems);
  const around = { apis: new WrittenApis(app.manifest, documents), schemas, problems };
  const entries = domains.flatMap((domain) =>
    Object.entries(domain.manifest.capabilities ?? {}).map(([id, entry]) => ({
      id,
      ruled: withRules(id, entry, domain, app),
      domain,
    })),
  );
  const capabilities = entries.map(({ id, ruled, domain }) =>
    declareCapability(id, ruled, domain, around),
  );
  schemas.checkDefaults();
  return {
    capabilities,
    apis: Object.fromEntries(around.apis.declared),
    domainDescriptions: Object.fromEntries(
      domains.flatMap(({ manifest }) =>
        manifest.description ? [[manifest.domain, manifest.description.trim()]] : [],
      ),
    ),
    secretVariables: secretVariablesIn(entries.map(({ ruled }) => ruled.entry)),
    inputDefinitions: schemas.inputDefinitions,
    outputDefinitions: schemas.outputDefinitions,
  };
}
