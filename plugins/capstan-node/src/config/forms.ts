import type { FormDelivery } from '@capstan-gitops/backstage-plugin-capstan-common';
import { DNS_SUBDOMAIN } from '@capstan-gitops/core/forms';
import { z } from 'zod';
import { folder, isPlainSegment } from './gitValues';
import {
  flag,
  httpUrl,
  numberBetween,
  owner,
  seconds,
  text,
  uniqueBy,
  urlWithoutCredentials,
} from './values';

const file = text
  .refine(
    pattern =>
      pattern
        .replace(/\{(target|namespace|name)\}/g, 'x')
        .split('/')
        .every(isPlainSegment),
    'expected a path under the folder, which may hold {target}, {namespace} and {name}',
  )
  .refine(pattern => pattern.includes('{name}'), 'expected {name} in it')
  .refine(pattern => /\.ya?ml$/.test(pattern), 'expected .yaml at its end');

const git = z.strictObject({
  url: urlWithoutCredentials(
    'expected no credentials in it; use username and password',
  ).optional(),
  branch: text
    .regex(/^\w[\w./+-]*$/, 'expected the name of a branch')
    .refine(name => !name.includes('..'), 'expected the name of a branch')
    .optional(),
  folder: folder.optional(),
  file: file.optional(),
  username: text.optional(),
  password: text.optional(),
  pullRequest: text
    .toLowerCase()
    .pipe(z.enum(['github', 'gitlab', 'gitea', 'none']))
    .optional(),
});

const katalog = z
  .strictObject({ path: text.optional(), url: httpUrl.optional() })
  .refine(
    ({ path, url }) => (path === undefined) !== (url === undefined),
    'expected either a path or a url',
  );

const target = z.strictObject({
  target: text,
  cluster: text.optional(),
  ownerField: text.optional(),
  directApply: flag.default(false),
  controller: flag.default(false),
  git: git.optional(),
});

/** The keys that name a definition of a built-in provider. */
const PROVIDERS = { xrd: 'crossplane', resourceGraphDefinition: 'kro' };

const objectName = text.refine(
  DNS_SUBDOMAIN.test,
  `expected ${DNS_SUBDOMAIN.expected}`,
);

const definition = z
  .strictObject({
    xrd: objectName.optional(),
    resourceGraphDefinition: objectName.optional(),
    crd: objectName.optional(),
    name: objectName.optional(),
    provider: text.optional(),
    target: text.optional(),
    title: text.optional(),
    description: text.optional(),
    category: text.optional(),
    version: text.optional(),
    namespace: text.optional(),
    show: z.array(text).default([]),
    hide: z.array(text).default([]),
  })
  .transform(({ xrd, resourceGraphDefinition, crd, ...rest }, context) => {
    const [named, ...more] = [
      { name: xrd, provider: PROVIDERS.xrd },
      {
        name: resourceGraphDefinition,
        provider: PROVIDERS.resourceGraphDefinition,
      },
      { name: crd, provider: undefined },
      rest,
    ].filter(it => it.name);
    if (named?.name && more.length === 0 && !rest.name === !rest.provider)
      return { ...rest, name: named.name, provider: named.provider };
    context.addIssue(
      'expected one of xrd, resourceGraphDefinition and crd, or a provider and a name',
    );
    return z.NEVER;
  });

export const forms = z
  .strictObject({
    enabled: flag.default(true),
    katalogs: z.array(katalog).default([]),
    definitions: z.array(definition).default([]),
    refreshSeconds: seconds.default(30),
    templateOwner: owner.prefault('platform'),
    submissionsPerMinute: numberBetween(1, 10_000).pipe(z.int()).default(60),
    cluster: text.optional(),
    git: git.optional(),
    targets: z.array(target).superRefine(uniqueBy('target')).default([]),
  })
  .superRefine((config, context) => {
    config.definitions.forEach(({ provider, name }, index, all) => {
      const isRepeat = all
        .slice(0, index)
        .some(it => it.name === name && it.provider === provider);
      if (isRepeat)
        context.addIssue({
          code: 'custom',
          path: ['definitions', index],
          message: `expected ${name} only once`,
        });
    });
    config.targets.forEach((entry, index) => {
      const fault = (key: string, message: string) =>
        context.addIssue({
          code: 'custom',
          path: ['targets', index, key],
          message,
        });
      if (
        (entry.directApply || entry.controller) &&
        !(entry.cluster ?? config.cluster)
      )
        fault('cluster', 'expected the cluster to write to');
      if (entry.directApply && entry.git)
        fault('git', 'expected either git or directApply');
      else if (entry.git && !(entry.git.url ?? config.git?.url))
        fault('git', 'expected a url, here or in capstan.forms.git');
    });
  });

/** @public */
export type FormsConfig = z.output<typeof forms>;

/** @public */
export interface GitSettings {
  url: string;
  branch?: string;
  folder: string;
  file: string;
  username?: string;
  password?: string;
}

/** @public */
export interface TargetSettings {
  /** Absent if the target has nowhere to write to. */
  delivery?: FormDelivery;
  /** Always set with direct apply or the controller. */
  cluster?: string;
  controller: boolean;
  ownerField?: string;
  git?: GitSettings;
}

/**
 * A target's own settings over those of all forms.
 *
 * @public
 */
export function targetSettings(
  config: FormsConfig,
  name: string,
): TargetSettings {
  const own = config.targets.find(entry => entry.target === name);
  const settings = {
    cluster: own?.cluster ?? config.cluster,
    controller: own?.controller ?? false,
    ownerField: own?.ownerField,
  };
  if (own?.directApply) return { ...settings, delivery: 'apply' };

  // One remote's password must never be sent to another.
  const isElsewhere =
    own?.git?.url && config.git?.url && own.git.url !== config.git.url;
  const inherited: typeof config.git = isElsewhere
    ? { folder: config.git?.folder, file: config.git?.file }
    : config.git;
  const { url, pullRequest = 'none', ...rest } = { ...inherited, ...own?.git };
  if (!url) return settings;
  return {
    ...settings,
    delivery: pullRequest === 'none' ? 'push' : pullRequest,
    git: {
      ...rest,
      url,
      folder: rest.folder ?? 'resources',
      file: rest.file ?? '{target}/{namespace}/{name}.yaml',
    },
  };
}
