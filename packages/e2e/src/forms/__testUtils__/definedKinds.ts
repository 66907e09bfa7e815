import {
  type ControlPlane,
  crdOfRgd,
  crdsOfXrd,
  installStandInCrds,
  waitFor,
} from '@capstan-gitops/devcluster';
import type { catalogStack } from '../../catalog/__testUtils__/catalogStack';

/** The group that the opt-in roles name. */
export const GROUP = 'platform.myorg.io';
export const TEMPLATE_MODEL =
  require.resolve('@backstage/plugin-catalog-backend-module-scaffolder-entity-model');
const CROSSPLANE = 'apiextensions.crossplane.io';
const RBAC = 'rbac.authorization.k8s.io';

export const text = { type: 'string' };
export const object = (properties, more = {}) => ({
  type: 'object',
  properties,
  ...more,
});
export const namesOf = (kind: string) => ({
  kind,
  plural: `${kind.toLowerCase()}s`,
});

export const xrd = (kind: string, spec: object, more: any = {}) => ({
  apiVersion: `${CROSSPLANE}/v2`,
  kind: 'CompositeResourceDefinition',
  metadata: { name: `${namesOf(kind).plural}.${more.group ?? GROUP}` },
  spec: {
    group: GROUP,
    scope: 'Namespaced',
    names: namesOf(kind),
    versions: [
      {
        name: 'v1',
        served: true,
        referenceable: true,
        schema: { openAPIV3Schema: object({ spec }) },
      },
    ],
    ...more,
  },
});

export const composition = (name: string, kind: string, version = 'v1') => ({
  apiVersion: `${CROSSPLANE}/v1`,
  kind: 'Composition',
  metadata: { name },
  spec: { compositeTypeRef: { apiVersion: `${GROUP}/${version}`, kind } },
});

export const plainCrd = (kind: string, properties: object, group = GROUP) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${namesOf(kind).plural}.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: namesOf(kind),
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: object(properties) },
      },
    ],
  },
});

/** Stand-in CRDs of both tools, and Capstan's right to read and try out kinds of these groups. */
export async function installTools(cluster: ControlPlane, groups = [GROUP]) {
  await installStandInCrds(
    cluster,
    [
      [`${CROSSPLANE}/v2`, 'CompositeResourceDefinition'],
      [`${CROSSPLANE}/v1`, 'Composition'],
      ['kro.run/v1alpha1', 'ResourceGraphDefinition'],
    ].map(([apiVersion, kind]) => ({
      apiVersion,
      ...namesOf(kind),
      clusterScoped: true,
      statusSubresource: true,
    })),
  );
  const metadata = { name: 'defined-kinds' };
  const verbs = ['get', 'list', 'watch', 'create', 'patch'];
  await cluster.admin.apply([
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRole',
      metadata,
      rules: [{ apiGroups: groups, resources: ['*'], verbs }],
    },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata,
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', ...metadata },
      subjects: [
        { kind: 'ServiceAccount', name: 'capstan', namespace: 'backstage' },
      ],
    },
  ]);
}

/** Applies a definition, and stands in for the controller that makes its CRDs. */
export async function define(cluster: ControlPlane, definition) {
  const applied = await cluster.admin.apply(definition);
  const isXrd = definition.kind === 'CompositeResourceDefinition';
  await cluster.admin.apply(isXrd ? crdsOfXrd(applied) : [crdOfRgd(applied)]);
  const types = isXrd ? ['Established', 'Offered'] : ['Ready'];
  await cluster.admin.patchStatus(definition, {
    state: isXrd ? undefined : 'Active',
    conditions: types.map(type => ({ type, status: 'True' })),
  });
}

/** The least that a form's schema asks for. */
export function smallestAnswer(schema): unknown {
  if (schema.enum) return schema.enum[0];
  if (schema.type === 'object') {
    const [chosen = []] = schema.oneOf ?? schema.anyOf ?? [];
    return Object.fromEntries(
      (schema.properties ?? [])
        .filter(it => it.required || chosen.includes(it.key))
        .map(it => [it.key, smallestAnswer(it)]),
    );
  }
  if (schema.type === 'array')
    return Array.from({ length: schema.minItems ?? 0 }, () =>
      smallestAnswer(schema.items),
    );
  if (schema.type === 'string')
    return ['a'.repeat(schema.minLength || 1), 'http://a'].find(it =>
      new RegExp(schema.pattern ?? '').test(it),
    );
  return schema.type === 'boolean' ? false : (schema.minimum ?? 1);
}

export function formRoutes(stack: ReturnType<typeof catalogStack>) {
  async function call(path: string, team = 'retail', body?: object) {
    const response = await stack.backstage.fetch(`/api/capstan/${path}`, {
      token: await stack.backstage.signIn(`${team}-dev`),
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return { status: response.status, ...(await response.json()) };
  }
  return {
    call,
    send: (route: string, values: object, team = 'retail') =>
      call(`v1/${route}`, team, {
        name: 'orders',
        namespace: 'shop',
        owner: team,
        ...values,
      }),
    schemaOf: (target: string) =>
      stack.json(`/api/capstan/v1/schema?target=${target}`),
    /** Waits for the state of the definition whose name begins so. */
    listed: (name: string, expected: object) =>
      waitFor(async () => {
        const { katalogs } = await stack.json('/api/capstan/v1/schema');
        expect(katalogs.find(it => it.file.includes(` ${name}`))).toMatchObject(
          expected,
        );
      }),
  };
}
