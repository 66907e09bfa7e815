import {
  ROLLOUT_ACTIONS,
  WORKLOAD_ACTIONS,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { DEFAULT_ADOPTION, operatorId } from '@capstan-gitops/core';
import { z } from 'zod';
import { flux } from './flux';
import { forms } from './forms';
import { microfrontends } from './microfrontends';
import { promotions } from './promotions';
import {
  annotationPrefix,
  dnsName,
  environment,
  flag,
  httpUrl,
  labelKey,
  labelSelector,
  lowerCase,
  namespaceName,
  namespacePattern,
  numberBetween,
  owner,
  seconds,
  section,
  text,
  uniqueBy,
} from './values';

const namespaces = z
  .array(namespaceName)
  .min(1, 'expected at least one namespace; leave the key out to watch all')
  .transform(names => [...new Set(names)]);

const cluster = z.strictObject({
  name: text,
  environment: environment.optional(),
  namespaces: namespaces.optional(),
});

const extraKind = z.strictObject({
  kind: text.regex(/^[A-Z][A-Za-z0-9]*$/, 'expected a kind such as Job'),
  group: dnsName.default(''),
  version: lowerCase(/^[a-z][a-z0-9]*$/, 'a version such as v1'),
  plural: dnsName.refine(
    plural => plural !== 'secrets',
    'Secrets are never read',
  ),
});

const labelKeys = (field: keyof typeof DEFAULT_ADOPTION.labels) =>
  z.array(labelKey).default(DEFAULT_ADOPTION.labels[field]);

const adoption = section({
  enabled: flag.default(DEFAULT_ADOPTION.enabled),
  includedNamespaces: z
    .array(namespacePattern)
    .min(1, 'expected at least one namespace; leave the key out to adopt all')
    .optional(),
  includedNamespaceSelector: labelSelector.optional(),
  excludedNamespaces: z
    .array(namespacePattern)
    .default(DEFAULT_ADOPTION.excludedNamespaces),
  excludedNamespaceSelector: labelSelector.optional(),
  labels: section({
    owner: labelKeys('owner'),
    system: labelKeys('system'),
    type: labelKeys('type'),
    lifecycle: labelKeys('lifecycle'),
  }),
  keepNames: flag.default(DEFAULT_ADOPTION.keepNames),
});

const workloads = z.strictObject({
  enabled: flag.default(true),
  annotationPrefix: annotationPrefix.default('farm.io'),
  defaultOwner: owner.optional(),
  extraKinds: z.array(extraKind).default([]),
  adoption,
  terasky: section({
    enabled: flag.default(false),
    annotationPrefix: annotationPrefix.default('terasky.backstage.io'),
    onlyIngestAnnotatedResources: flag.default(false),
    excludedNamespaces: z.array(namespacePattern).default([]),
    inheritOwnerFromNamespace: flag.default(false),
    defaultOwner: owner.prefault('kubernetes-auto-ingested'),
    ingestAPIsAsCRDs: flag.default(true),
    crossplane: section({
      enabled: flag.default(true),
      claims: section({
        ingestAllClaims: flag.default(false),
        ingestAsResources: flag.default(false),
      }),
    }),
    kro: section({
      enabled: flag.default(false),
      instances: section({
        ingestAllInstances: flag.default(false),
        ingestAsResources: flag.default(false),
      }),
    }),
  }),
  claims: z
    .array(
      z.strictObject({
        owner,
        namespaces: z.array(namespacePattern),
        clusters: z.array(text).min(1).optional(),
      }),
    )
    .default([]),
  catalogUrl: section({
    allowedPrefixes: z.array(httpUrl).optional(),
    sharedPrefixes: z.array(httpUrl).default([]),
    privilegedKinds: z.array(z.enum(['Group', 'User', 'Template'])).default([]),
    refreshSeconds: seconds.default(120),
  }),
  auditSeconds: seconds.default(30),
});

const argoDestination = z
  .strictObject({
    server: httpUrl.optional(),
    name: text.optional(),
    cluster: text,
  })
  .refine(({ server, name }) => server ?? name, 'expected a server or a name');

const rollouts = z.strictObject({
  enabled: flag.default(true),
  actions: section({
    enabled: flag.default(false),
    allow: z
      .array(text.toLowerCase().pipe(z.enum(ROLLOUT_ACTIONS)))
      .default([...ROLLOUT_ACTIONS]),
    allowWorkload: z
      .array(text.toLowerCase().pipe(z.enum(WORKLOAD_ACTIONS)))
      .default([]),
    allowDelivery: z.array(text).default([]),
  }),
  notifications: section({
    enabled: flag.default(true),
    delaySeconds: seconds.default(30),
  }),
  flagger: section({ enabled: flag.default(true) }),
  argocd: section({
    enabled: flag.default(true),
    instanceLabelKeys: z
      .array(text)
      .default(['argocd.argoproj.io/instance', 'app.kubernetes.io/instance']),
    instances: z
      .array(
        z.strictObject({
          cluster: text,
          namespace: namespaceName.optional(),
          url: httpUrl.optional(),
          destinations: z.array(argoDestination).default([]),
        }),
      )
      .default([]),
  }),
  flux,
});

const count = (max: number) => numberBetween(1, max).pipe(z.int());

const logs = section({
  enabled: flag.default(true),
  ownersOnly: flag.default(true),
  maxMiB: count(1024).default(16),
  maxSeconds: seconds.default(900),
  maxStreamsPerUser: count(10_000).default(5),
  maxStreams: count(10_000).default(100),
});

const policy = z.strictObject({
  enabled: flag.default(true),
  gatekeeper: section({ enabled: flag.default(true) }),
});

const groupPatterns = z.array(
  lowerCase(
    /^[a-z0-9*.-]{1,253}$/,
    'an API group such as cert-manager.io, in which * may stand for any text',
  ),
);

const knownOperator = z
  .strictObject({
    name: text.max(100).regex(/[a-z0-9]/i, 'expected a letter or digit'),
    groups: groupPatterns.min(1),
    kinds: z.array(text).min(1).optional(),
  })
  .transform(({ name, ...rest }) => ({
    id: operatorId(name),
    title: name,
    ...rest,
  }));

const operators = z.strictObject({
  enabled: flag.default(true),
  groups: groupPatterns.optional(),
  excludedGroups: groupPatterns.default([]),
  maxApis: numberBetween(0, 2_000).pipe(z.int()).default(200),
  catalogNamespace: namespaceName.default('default'),
  defaultOwner: owner.prefault('platform'),
  owners: z
    .array(z.strictObject({ groups: groupPatterns.min(1), owner }))
    .default([]),
  knownOperators: z.array(knownOperator).default([]),
  evidence: section({
    roles: flag.default(true),
    webhooks: flag.default(true),
  }),
  instances: section({
    groups: groupPatterns.default([
      'cert-manager.io',
      'kafka.strimzi.io',
      'monitoring.coreos.com',
    ]),
  }),
  namespaceLimitedClusters: flag.default(false),
});

export const capstanSchema = z.strictObject({
  environments: z.array(environment).default([]),
  namespaces: namespaces.optional(),
  clusters: z.array(cluster).superRefine(uniqueBy('name')).default([]),
  retiredClusters: z.array(text).default([]),
  removal: section({
    graceSeconds: numberBetween(1, 15).default(10),
    holdSeconds: numberBetween(1, 30 * 86_400).default(86_400),
  }),
  requestsPerMinute: numberBetween(1, 1_000_000).pipe(z.int()).default(12_000),
  mirror: section({
    pageSize: numberBetween(1, 10_000).pipe(z.int()).default(500),
    watchTimeoutSeconds: seconds.default(300),
    stallSeconds: seconds.default(30),
    accessCheckSeconds: seconds.default(25),
  }),
  workloads: workloads.prefault({}),
  rollouts: rollouts.prefault({}),
  history: section({
    enabled: flag.default(true),
    retentionDays: numberBetween(1, 36_500).default(400),
  }),
  promotions: promotions.prefault({}),
  logs,
  metrics: section({
    leadTime: section({
      enabled: flag.default(true),
      repositories: z.array(httpUrl).optional(),
    }),
  }),
  infrastructure: section({
    enabled: flag.default(true),
    ownersOnly: flag.default(true),
    crossplane: section({ enabled: flag.default(true) }),
    kro: section({ enabled: flag.default(true) }),
  }),
  urls: section({ enabled: flag.default(true) }),
  operators: operators.prefault({}),
  policy: policy.prefault({}),
  forms: forms.prefault({}),
  microfrontends: microfrontends.prefault({}),
});
