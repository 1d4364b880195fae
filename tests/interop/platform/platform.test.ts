// A platform engineer's jobs on a real Kubernetes and a real Vault, from the installed package.
// The apps are as `init` wrote them. For the team, each gains a policy file and nothing else.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { connect, connectTo, startServer } from '../../support/mcp.js';
import { writeFiles } from '../../support/project.js';
import { answerOnPage, installToolkit, openAgent } from './people.js';
import { lacksServers, startKubernetes, startVault } from './servers.js';

type Agent = Awaited<ReturnType<typeof openAgent>>;

const STRATEGIC = 'application/strategic-merge-patch+json';
const DEPLOYMENTS = '/apis/apps/v1/namespaces/shop/deployments';
const MAPS = '/api/v1/namespaces/shop/configmaps';
const API_KEY = 'Zx81kQw7Lm20PpAa91';
const DSN = 'some plain words';
const shop = { namespace: 'shop' };

const declareDeployment = (name, env = []) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: {
    replicas: 2,
    selector: { matchLabels: { app: 'web' } },
    template: {
      metadata: { labels: { app: 'web' } },
      spec: {
        containers: [
          {
            name: 'web',
            image: 'web:1',
            ports: [{ containerPort: 80 }],
            resources: { limits: { cpu: '500m' } },
            env: [
              { name: 'MODE', value: 'live' },
              { name: 'DB_PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } },
              ...env,
            ],
          },
          { name: 'sidecar', image: 'proxy:1' },
        ],
        volumes: [{ name: 'tls', secret: { secretName: 'web-tls' } }],
      },
    },
  },
});
const patchContainers = (...containers) => ({ spec: { template: { spec: { containers } } } });

describe.skipIf(lacksServers)('Kubernetes and Vault', () => {
  let kubernetes: Awaited<ReturnType<typeof startKubernetes>>;
  let vault: Awaited<ReturnType<typeof startVault>>;
  let project: Awaited<ReturnType<typeof installToolkit>>;
  let env: Record<string, string>;
  const readSpec = async (name) => (await kubernetes.api('GET', `${DEPLOYMENTS}/${name}`)).spec;
  const readSecret = async (path) => (await vault.api('GET', `/secret/data/${path}`)).data.data;

  beforeAll(async () => {
    await Promise.all([
      startKubernetes().then((server) => (kubernetes = server)),
      startVault().then((server) => (vault = server)),
      installToolkit().then((installed) => (project = installed)),
    ]);
    for (const name of ['shop', 'billing'])
      await kubernetes.api('POST', '/api/v1/namespaces', { metadata: { name } });
    const trust = { NODE_EXTRA_CA_CERTS: kubernetes.certificate };
    env = { ...trust, TOKEN: kubernetes.token, VAULT_TOKEN: vault.token };
    const init = (name, { token }, baseUrl, path) =>
      project.run(['init', name, '--from', baseUrl + path, '--base-url', baseUrl], {
        ...trust,
        DOCUMENT_TOKEN: token,
      });
    await init('k8s', kubernetes, kubernetes.origin, '/openapi/v3');
    await init('vault', vault, `${vault.origin}/v1`, '/sys/internal/specs/openapi');
    await project.run(['build']);
  });
  afterAll(() => Promise.all([kubernetes?.stop(), vault?.stop()]));

  test.each([
    ['k8s', 'TOKEN'],
    ['vault', 'VAULT_TOKEN'],
  ])('doctor tells a good token for %s from a bad one', async (app, variable) => {
    expect(await project.checkCredential(app, env)).toBe('ok');
    expect(await project.checkCredential(app, { ...env, [variable]: 'mistaken' })).toBe('failed');
  });

  test('serve needs only an address and a token', async () => {
    for (const [{ token }, BASE_URL, path, id] of [
      [kubernetes, kubernetes.origin, '/openapi/v3', 'core.namespace.list'],
      [vault, `${vault.origin}/v1`, '/sys/internal/specs/openapi', 'system.mount.list'],
    ]) {
      const agent = await openAgent((options) =>
        connect([project.capsmith, 'serve', BASE_URL + path], {
          env: { ...env, BASE_URL, TOKEN: token },
          ...options,
        }),
      );
      await agent.read(id, {});
      await agent.close();
    }
  });

  describe('one engineer, with no policy', () => {
    let cluster: Agent;
    let secrets: Agent;
    beforeAll(async () => {
      const open = (app) =>
        openAgent((options) => connect(project.entry(app), { env, ...options }));
      [cluster, secrets] = await Promise.all([open('k8s'), open('vault')]);
    });
    afterAll(() => Promise.all([cluster?.close(), secrets?.close()]));
    const web = { ...shop, name: 'web' };
    const findPolicyWrite = () => project.findId('vault', 'POST', '/sys/policies/acl/{name}');

    test('search finds each job', async () => {
      for (const [agent, query, id] of [
        [cluster, 'create a deployment', 'app.namespace_deployment.create'],
        [cluster, 'change the image of a deployment', 'app.namespace_deployment.update'],
        [cluster, 'scale a deployment', 'app.deployment_scale.update'],
        [cluster, 'watch deployments', 'app.namespace_deployment.watch'],
        [secrets, 'write a secret', 'secret.data.write'],
        [secrets, 'write an ACL policy', findPolicyWrite()],
      ])
        expect((await agent.use('capability_search', { query })).text).toContain(`"${id}"`);
    });

    test('deploys an app, changes its image without losing a thing, and undoes that', async () => {
      const created = declareDeployment('web', [{ name: 'API_TOKEN', value: API_KEY }]);
      await cluster.write('app.namespace_deployment.create', { ...shop, ...created });
      const before = await readSpec('web');
      const body = patchContainers({ name: 'web', image: 'web:2' });

      const merged = await cluster.attempt('app.namespace_deployment.update', { ...web, body });
      for (const lost of ['[sidecar]', '[web].env', '[web].ports', '[web].resources', STRATEGIC])
        expect(merged.error).toContain(lost);
      expect([merged.questions, await readSpec('web')]).toEqual([[], before]);

      const edit = await cluster.write('app.namespace_deployment.update', {
        ...web,
        body,
        contentType: STRATEGIC,
      });
      expect(edit.questions).toEqual([expect.stringContaining('image: "web:1" → "web:2"')]);
      const wanted = structuredClone(before);
      wanted.template.spec.containers[0].image = 'web:2';
      expect(await readSpec('web')).toEqual(wanted);
      expect(merged.text + edit.text + edit.questions).not.toContain(API_KEY);

      expect((await cluster.undo(edit)).data.notUndone).toEqual([]);
      expect(await readSpec('web')).toEqual(before);
    });

    test('scales only when the person agrees, and takes back a scale to zero', async () => {
      const scale = (replicas) => ({ ...web, body: { spec: { replicas } } });
      for (const id of ['app.deployment_scale.update', 'app.namespace_deployment.update'])
        expect((await cluster.attempt(id, scale(0), false)).questions).toHaveLength(1);
      await cluster.write('app.deployment_scale.update', scale(5));
      const mistake = await cluster.write('app.deployment_scale.update', scale(0));
      expect((await readSpec('web')).replicas).toBe(0);
      await cluster.undo(await cluster.write('app.deployment_scale.update', scale(1)));
      expect((await readSpec('web')).replicas).toBe(0);
      await cluster.undo(mistake);
      expect((await readSpec('web')).replicas).toBe(5);
    });

    test('relabels 150 objects with one question, and undoes all with another', async () => {
      for (let index = 0; index < 150; index++)
        await kubernetes.api('POST', MAPS, {
          metadata: { name: `map-${index}`, labels: { team: 'old', tier: 'web' } },
          data: { index: `${index}` },
        });
      const list = async () =>
        (await kubernetes.api('GET', MAPS)).items.map(({ metadata, data }) => [
          metadata.labels,
          data,
        ]);
      const before = await list();
      const code = `const namespace = 'shop';
        const maps = await api.core.namespace_config_map.list.all({ namespace, labelSelector: 'team=old', limit: 40 });
        for (const { metadata: { name } } of maps)
          await api.core.namespace_config_map.update({ namespace, name, body: { metadata: { labels: { team: 'new', moved: 'yes' } } } });
        return maps.length;`;
      const script = await cluster.use('script_execute', { code });
      expect([script.error, script.data, script.questions.length]).toEqual([undefined, 150, 1]);
      expect(await list()).toEqual(
        before.map(([labels, data]) => [{ ...labels, team: 'new', moved: 'yes' }, data]),
      );
      const undone = await cluster.undo(script);
      expect([undone.data.notUndone, undone.questions.length]).toEqual([[], 1]);
      expect(await list()).toEqual(before);
    });

    test('watches', async () => {
      const { metadata } = await kubernetes.api('GET', DEPLOYMENTS);
      await kubernetes.api('POST', DEPLOYMENTS, declareDeployment('api'));
      await kubernetes.api('PATCH', `${DEPLOYMENTS}/api`, { spec: { replicas: 3 } });
      const { data } = await cluster.read('app.namespace_deployment.watch', {
        ...shop,
        resourceVersion: metadata.resourceVersion,
        timeoutSeconds: 1,
      });
      expect(data.map(({ type, object }) => [type, object.spec.replicas])).toEqual([
        ['ADDED', 2],
        ['MODIFIED', 3],
      ]);
    });

    test('copies a deployment with its secretKeyRef, but never with a mark for a value', async () => {
      const copy = (name) =>
        cluster.use('script_execute', {
          code: `const { apiVersion, kind, spec } = await api.app.namespace_deployment.get({ namespace: 'shop', name: '${name}' });
            await api.app.namespace_deployment.create({ namespace: 'shop', apiVersion, kind, spec, metadata: { name: '${name}-copy' } });`,
        });
      expect((await copy('api')).error).toBeUndefined();
      expect(await readSpec('api-copy')).toEqual(await readSpec('api'));
      expect((await copy('web')).error).toContain('holds [withheld]');
    });

    test('of twelve everyday edits, only those that would lose something are stopped', async () => {
      const api = { ...shop, name: 'api' };
      const deployment = 'app.namespace_deployment';
      const services = '/api/v1/namespaces/shop/services';
      const ports = [{ name: 'http', port: 80 }];
      await kubernetes.api('POST', services, { metadata: { name: 'api' }, spec: { ports } });
      const patch = (body, contentType = undefined, resource = deployment) => [
        `${resource}.update`,
        { ...api, body, contentType },
      ];
      const rewrite = async (resource, address, change) => {
        const { data } = await cluster.read(`${resource}.get`, address);
        change(data);
        return [`${resource}.replace`, { ...address, ...data }];
      };
      const map = { ...shop, name: 'map-0' };
      const image = '/spec/template/spec/containers/0/image';
      const https = { name: 'https', port: 443 };
      const edits = {
        annotate: () => patch({ metadata: { annotations: { owner: 'shop' } } }),
        restart: () => patch({ spec: { template: { metadata: { annotations: { at: '1' } } } } }),
        'add a variable': () =>
          patch(patchContainers({ name: 'web', env: [{ name: 'A', value: '1' }] }), STRATEGIC),
        'remove the sidecar': () =>
          patch(patchContainers({ name: 'sidecar', $patch: 'delete' }), STRATEGIC),
        'set an image by steps': () => patch([{ op: 'replace', path: image, value: 'web:3' }]),
        'write back a deployment': () =>
          rewrite(deployment, api, ({ spec }) => (spec.minReadySeconds = 5)),
        'write back a map': () =>
          rewrite('core.namespace_config_map', map, ({ data }) => (data.more = 'yes')),
        'add a port': () =>
          patch({ spec: { ports: [https] } }, STRATEGIC, 'core.namespace_service'),
        'put a scale': () => [
          'app.deployment_scale.replace',
          { ...api, metadata: api, spec: { replicas: 4 } },
        ],
        'put a map from its file': () => [
          'core.namespace_config_map.replace',
          {
            ...map,
            metadata: { name: 'map-0', labels: { team: 'old', tier: 'web' } },
            data: { index: '9', more: 'yes' },
          },
        ],
        'put one key of a map': () => [
          'core.namespace_config_map.replace',
          { ...map, metadata: { name: 'map-0' }, data: { index: '8' } },
        ],
        'merge a list of ports': () =>
          patch({ spec: { ports: [https] } }, undefined, 'core.namespace_service'),
      };
      const stopped = [];
      for (const [name, prepare] of Object.entries(edits)) {
        const { error } = await cluster.attempt(...(await prepare()));
        if (error) stopped.push([name, error]);
      }
      expect(Object.fromEntries(stopped)).toEqual({
        'put one key of a map': expect.stringContaining('data.more: "yes"'),
        'merge a list of ports': expect.stringContaining('spec.ports[http]'),
      });
    });

    test('applies a manifest, and undoes what it and a strategic merge added', async () => {
      const api = { ...shop, name: 'api-copy' };
      const before = await readSpec(api.name);
      const containers = [{ name: 'web', env: [{ name: 'MORE', value: 'yes' }] }];
      const applied = {
        body: `{ apiVersion: apps/v1, kind: Deployment, metadata: { name: api-copy }, spec: { paused: true } }`,
        contentType: 'application/apply-patch+yaml',
        fieldManager: 'agent',
      };
      const merged = { body: patchContainers(...containers), contentType: STRATEGIC };
      for (const values of [{ ...applied, body: parse(applied.body) }, merged]) {
        const edit = await cluster.write('app.namespace_deployment.update', { ...api, ...values });
        expect(await readSpec(api.name)).not.toEqual(before);
        expect((await cluster.undo(edit)).data.notUndone).toEqual([]);
        expect(await readSpec(api.name)).toEqual(before);
      }
      const asText = await cluster.write('app.namespace_deployment.update', { ...api, ...applied });
      expect([(await readSpec(api.name)).paused, asText.text]).toEqual([
        true,
        expect.stringContaining('was not checked'),
      ]);
    });

    test('labels a Secret without being shown it', async () => {
      const secret = { metadata: { name: 'db' }, stringData: { dsn: DSN } };
      await cluster.write('core.namespace_secret.create', { ...shop, ...secret });
      const body = { metadata: { labels: { team: 'shop' } } };
      const { text } = await cluster.write('core.namespace_secret.update', {
        ...shop,
        name: 'db',
        body,
      });
      expect(text).not.toContain(btoa(DSN));
    });

    test('writes and rotates a secret in Vault, and writes a policy', async () => {
      const path = 'shop/db';
      await secrets.write('secret.data.write', { path, data: { user: 'ann', password: 'one-1' } });
      const short = { path, data: { password: 'two-2' } };
      const { questions } = await secrets.attempt('secret.data.write', short, false);
      expect(questions).toEqual([expect.stringContaining('may erase whatever it leaves out')]);
      await secrets.write('secret.data.update', short);
      expect(await readSecret(path)).toEqual({ user: 'ann', password: 'two-2' });
      const refused = await secrets.attempt('secret.data.get', { path }, false);
      expect([refused.questions.length, refused.text.includes('two-2')]).toEqual([1, false]);

      const policy = 'path "secret/data/shop/*" { capabilities = ["read"] }';
      await secrets.write(findPolicyWrite(), { name: 'shop', policy });
      expect((await vault.api('GET', '/sys/policies/acl/shop')).data.policy).toBe(policy);
      const self = await secrets.read('auth.token_self.get', {});
      expect(self.text).not.toContain(vault.token);
    });
  });

  describe('two groups', () => {
    const ASK = '{ method: GET, callers: [group:shop], approvers: [group:platform]';
    const DENY = '{ mutates: true, callers: [group:shop], reason: Write only to what is yours.';
    const POLICIES = {
      'manifests/k8s/app.policy.yaml': `
allow:
  - core.namespace_config_map.*
  - id: app.deployment_scale.update
    when: { body.spec.replicas: { minimum: 1, maximum: 10 } }
    reason: It keeps the app running.
ask:
  - ${ASK}, id: [core.namespace_secret.get, "core.*secret.list"] }
deny:
  - ${DENY}, unless: { namespace: shop } }
`,
      'manifests/vault/app.policy.yaml': `
allow:
  - "*"
  - { id: secret.data.update, reason: It keeps what it is not given. }
ask:
  - ${ASK}, path: /secret/data/* }
deny:
  - ${DENY}, unless: { path: { pattern: ^shop/ } } }
  - { path: /sys/raw*, reason: It reads and writes past every other rule. }
`,
    };
    const MCP_BEARER_TOKEN = [
      'token-of-sam name=sam groups=shop',
      'token-of-sue name=sue groups=shop',
      'token-of-pat name=pat groups=platform',
    ].join(', ');
    const agents: Record<string, { sam: Agent; pat: Agent }> = {};

    beforeAll(async () => {
      writeFiles(project.folder, POLICIES);
      await project.run(['update', 'k8s'], env);
      await project.run(['update', 'vault'], { DOCUMENT_TOKEN: vault.token });
      await project.run(['build']);
      for (const app of ['k8s', 'vault']) {
        const settings = { ...env, MCP_BEARER_TOKEN, MCP_APPROVAL_WAIT_SECONDS: '0' };
        const { url } = await startServer(project.entry(app), settings);
        const open = (name) =>
          openAgent((options) => connectTo(url, { token: `token-of-${name}`, ...options }));
        agents[app] = { sam: await open('sam'), pat: await open('pat') };
      }
    });

    test('one writes only in its own namespace', async () => {
      const { sam, pat } = agents.k8s;
      const create = (agent, namespace) =>
        agent.attempt('core.namespace_config_map.create', { namespace, metadata: { name: 'a' } });
      expect(await create(sam, 'shop')).toMatchObject({ error: undefined, questions: [] });
      expect((await create(sam, 'billing')).error).toContain('only to what is yours');
      expect(await create(pat, 'billing')).toMatchObject({ error: undefined, questions: [] });
      const { error } = await sam.attempt('core.namespace.create', { metadata: { name: 'b' } });
      expect(error).toContain('only to what is yours');

      const rotate = (path) =>
        agents.vault.sam.attempt('secret.data.update', { path, data: { password: 'three-3' } });
      expect(await rotate('shop/db')).toMatchObject({ error: undefined, questions: [] });
      expect(await readSecret('shop/db')).toEqual({ user: 'ann', password: 'three-3' });
      expect((await rotate('billing/db')).error).toContain('only to what is yours');
    });

    test('no way to a Secret is easier than its list', async () => {
      const { sam } = agents.k8s;
      const db = { ...shop, name: 'db' };
      for (const [id, values] of [
        ['core.namespace_secret.get', db],
        ['core.namespace_secret.list', shop],
        ['core.namespace_secret.list', { ...shop, watch: true }],
        ['core.namespace_secret.watch', shop],
        ['core.namespace_secret_by_name.watch', db],
        ['core.secret.list', {}],
        ['core.secret.watch', {}],
      ]) {
        const { error, questions } = await sam.attempt(id, values);
        expect([error, questions]).toEqual([expect.stringContaining('group:platform'), []]);
      }
      const slashed = await sam.attempt('core.namespace.get', { name: 'shop/secrets/db' });
      expect(slashed.error).toContain('Nothing was sent');
      const patched = await sam.write('core.namespace_secret.update', { ...db, body: {} });
      expect(patched.text).not.toContain(btoa(DSN));
    });

    test.each([
      ['k8s', 'core.namespace_secret.get', { ...shop, name: 'db' }, btoa(DSN)],
      ['vault', 'secret.data.get', { path: 'shop/db' }, 'three-3'],
    ])('in %s, it reads a secret once the other has approved', async (app, id, values, secret) => {
      const { sam } = agents[app];
      const [link] = /http\S+\/approvals\/[\w-]+/.exec((await sam.attempt(id, values)).error);
      for (const name of ['sam', 'sue']) expect(await answerOnPage(link, name)).toBe(false);
      expect(await answerOnPage(link, 'pat')).toBe(true);
      expect((await sam.read(id, values)).text).toContain(secret);
      expect((await sam.attempt(id, values)).error).toContain('group:platform');
    });

    test('an agent scales freely, but never to zero unasked', async () => {
      const { pat } = agents.k8s;
      const scale = (body, contentType = undefined) =>
        pat.attempt(
          'app.deployment_scale.update',
          { ...shop, name: 'web', body, contentType, allowErase: ['spec'] },
          false,
        );
      const free = await scale({ spec: { replicas: 3 } });
      expect([free.error, free.questions]).toEqual([undefined, []]);
      for (const attempt of [
        [{ spec: { replicas: 0 } }],
        [{ spec: { replicas: null } }],
        [{ spec: null }],
        [[{ op: 'replace', path: '/spec/replicas', value: 0 }]],
        ['spec: { replicas: 0 }', 'application/apply-patch+yaml'],
        [{ spec: { replicas: 3, $patch: 'delete' } }, STRATEGIC],
        [{ spec: { replicas: 3 }, $retainKeys: ['metadata'] }, STRATEGIC],
      ]) {
        const { questions } = await scale(...(attempt as [unknown, string]));
        expect([attempt, questions.length]).toEqual([attempt, 1]);
      }
      expect((await readSpec('web')).replicas).toBe(3);
    });

    test('with every ordinary write allowed, an agent still makes no root token unasked', async () => {
      const countTokens = async () =>
        (await vault.api('GET', '/auth/token/accessors?list=true')).data.keys.length;
      for (const [id, values] of [
        ['auth.token.create', { policies: ['root'] }],
        ['auth.token_orphan.create', { policies: ['root'] }],
        ['auth.token_by_role_name.create', { roleName: 'any' }],
        ['system.generate_root.update', { key: 'share', nonce: 'any' }],
      ])
        expect((await agents.vault.pat.attempt(id, values, false)).questions).toHaveLength(1);
      expect(await countTokens()).toBe(1);
    });
  });
});
