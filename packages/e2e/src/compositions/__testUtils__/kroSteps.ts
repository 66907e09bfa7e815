/* eslint-disable no-template-curly-in-string -- these are kro's expressions */
import type { KubeObject } from '@capstan-gitops/devcluster';
import { configMap, KRO_SAMPLE, NESTING_SAMPLE, rgd } from './kroSample';
import { image, instance, owned } from './sample';
import { HOLD, type Lab, type Step } from './story';

const ACTIVE = /^ACTIVE .* Ready=True\/\w+ /;
const IN_PROGRESS = /^IN_PROGRESS .* Ready=False\/\w+ /;
const ERROR = /^ERROR .* Ready=False\/\w+ /;
const AVAILABLE = /^1\/1 available$/;
const CRASHING = /^0\/1 available CrashLoopBackOff/;

const definitions = (state: RegExp, ...names: string[]) =>
  Object.fromEntries(names.map(it => [`ResourceGraphDefinition ${it}`, state]));

const apply =
  (...objects: KubeObject[]) =>
  (lab: Lab) =>
    lab.admin.apply(objects);

const blog = (spec: object = {}) => instance('Site', 'shop/blog', spec);
const mailer = (spec: object = {}) =>
  instance('Worker', 'shop/mailer', { queue: 'letters', ...spec });

const suspend = (reconcile: string | null) => (lab: Lab) =>
  lab.admin.patch(blog(), {
    metadata: { annotations: { 'kro.run/reconcile': reconcile } },
  });

const UNKNOWN_FIELD = {
  id: 'notes',
  template: configMap({ name: '${schema.spec.noSuchField}' }),
};

const [site] = KRO_SAMPLE as KubeObject<any>[];

export const KRO_STEPS: Step[] = [
  {
    name: 'defined',
    act: apply(
      owned('shop', 'retail'),
      owned('edge', 'platform'),
      ...KRO_SAMPLE,
    ),
    until: definitions(/^Active/, 'site', 'worker'),
  },
  {
    name: 'nesting defined',
    act: apply(...NESTING_SAMPLE),
    until: definitions(/^Active/, 'shop', 'tenant'),
  },
  {
    name: 'active',
    act: apply(blog()),
    until: { 'Site blog': ACTIVE, 'Deployment blog': AVAILABLE },
  },
  {
    name: 'included, and one for each',
    act: apply(blog({ exposed: true, locales: ['de', 'fr'] })),
    until: {
      'Site blog': ACTIVE,
      'Service blog': /exists/,
      'ConfigMap blog-de': /exists/,
      'ConfigMap blog-fr': /exists/,
    },
  },
  {
    name: 'excluded again',
    act: apply(blog({ locales: ['de'] })),
    until: {
      'Site blog': ACTIVE,
      'Service blog': null,
      'ConfigMap blog-fr': null,
    },
  },
  {
    name: 'change refused',
    act: apply(blog({ locales: ['de'], port: 99999 })),
    until: { 'Site blog': ERROR },
  },
  {
    name: 'mended',
    act: apply(blog({ locales: ['de'] })),
    until: { 'Site blog': ACTIVE },
  },
  {
    name: 'suspended',
    act: suspend('suspended'),
    until: { 'Site blog': /^ACTIVE .* Ready=False/ },
  },
  { name: 'resumed', act: suspend(null), until: { 'Site blog': ACTIVE } },
  {
    name: 'external reference missing',
    act: apply(mailer({ image: image('crashing') })),
    until: { 'Worker mailer': IN_PROGRESS },
  },
  {
    name: 'waiting for a crashing Deployment',
    act: apply(configMap({ name: 'letters', namespace: 'shop' }) as KubeObject),
    until: { 'Worker mailer': IN_PROGRESS, 'Deployment mailer': CRASHING },
  },
  {
    name: 'ready when it runs',
    act: apply(mailer()),
    until: { 'Worker mailer': ACTIVE, 'Deployment mailer': AVAILABLE },
  },
  {
    name: 'nested, and active over a crashing Deployment',
    act: apply(
      instance('Shop', 'shop/outlet', { image: image('crashing') }),
      instance('Tenant', 'acme', { home: 'edge' }),
    ),
    until: {
      'Shop outlet': ACTIVE,
      'Site outlet-site': ACTIVE,
      'Deployment outlet-site': CRASHING,
      'Tenant acme': ACTIVE,
    },
  },
  {
    name: 'stuck deletion',
    async act({ admin, seen }) {
      const metadata = { finalizers: [HOLD] };
      await admin.patch(seen('ConfigMap outlet'), { metadata });
      await admin.delete(seen('Shop outlet'));
    },
    until: {
      'Shop outlet': /^deleting DELETING/,
      'ConfigMap outlet': /^deleting/,
    },
  },
  {
    name: 'deleted',
    act: ({ admin, seen }) =>
      admin.patch(seen('ConfigMap outlet'), { metadata: { finalizers: null } }),
    until: {
      'Shop outlet': null,
      'Site outlet-site': null,
      'Deployment outlet-site': null,
    },
  },
  {
    name: 'definitions inactive',
    act: apply(rgd('Draft', { spec: { size: 'integer' } }, [UNKNOWN_FIELD]), {
      ...site,
      spec: {
        ...site.spec,
        resources: [...site.spec.resources, UNKNOWN_FIELD],
      },
    }),
    until: definitions(/^Inactive/, 'draft', 'site'),
  },
  {
    name: 'definition deleted',
    act: ({ admin, seen }) =>
      admin.delete(seen('ResourceGraphDefinition worker')),
    until: { 'ResourceGraphDefinition worker': null },
  },
];
