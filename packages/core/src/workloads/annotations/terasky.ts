import { KubernetesValidatorFunctions } from '@backstage/catalog-model';
import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { StringMap } from '../../kubernetes';
import type { InstanceFacts } from '../model';
import { matchesPattern, parseName, parseNamespace, parseTag } from '../names';
import type { WorkloadSettings } from '../settings';
import {
  MAX_ANNOTATION_LENGTH,
  type AnnotationReader,
  type ValueFormat,
} from './AnnotationReader';
import { readSharedTraits } from './farm';
import * as formats from './formats';
import { labelSelector, STOCK } from './stock';

const NOT_CARRIED_OVER = [
  'provides-api-from-def',
  'provides-api-from-url',
  'provides-api-from-resource-ref',
];

/** As in TeraSky, any value opts out, even "false". */
export function optsOut(reader: AnnotationReader): boolean {
  return reader.raw('exclude-from-catalog') !== undefined;
}

export function isIngested(
  reader: AnnotationReader,
  object: ObjectRef,
  { terasky }: WorkloadSettings,
): boolean {
  const optsIn = reader.raw('add-to-catalog') !== undefined;
  if (isKind(object, 'Service')) return false;
  // TeraSky reads Rollouts only where it is set up to, and their annotations show that.
  if (isKind(object, 'Rollout') && reader.isEmpty) return false;
  return terasky.onlyIngestAnnotatedResources
    ? optsIn
    : !matchesPattern(terasky.excludedNamespaces, object.namespace);
}

const RESERVED_KEY = /^(capstan\/|backstage\.io\/(managed-by-|orphan))/i;
const LINK_KEY = /^backstage\.io\/(source-location|techdocs-ref)$|[-/.]url$/i;
const UNSAFE_SCHEME = /^(url:)?(javascript|vbscript|data|file|dir):/i;

export const entityAnnotation: ValueFormat<{ key: string; value: string }> = {
  parse(raw) {
    const [key, value] = raw.split(/=(.*)/s).map(part => part.trim());
    const isAllowed =
      Boolean(value) &&
      !value.includes('\0') &&
      KubernetesValidatorFunctions.isValidAnnotationKey(key) &&
      !RESERVED_KEY.test(key) &&
      !UNSAFE_SCHEME.test(value.replace(/[\s\p{Cc}]/gu, '')) &&
      (!LINK_KEY.test(key) ||
        /^\/\w/.test(value) ||
        formats.url.parse(value).value !== undefined);
    return { value: isAllowed ? { key, value } : undefined };
  },
  expected:
    'key=value, with a key that neither the catalog nor Capstan manages, and links that are http or https',
};

const keyValueTag: ValueFormat = {
  parse: raw =>
    raw.includes(':') ? parseTag(raw.replace(/\s*:\s*/, ':')) : {},
  expected: `key:value, of ${formats.tag.expected}`,
};

function readEntityAnnotations(reader: AnnotationReader): StringMap {
  const annotations: StringMap = {};
  const selector = reader.value('kubernetes-label-selector', labelSelector);
  if (selector) annotations[STOCK.labelSelector] = selector;

  const repository = reader.value('source-code-repo-url', formats.url);
  const docsPath = reader.raw('techdocs-path');
  if (repository)
    annotations['backstage.io/source-location'] = `url:${repository}`;
  if (repository && docsPath) {
    const branch = reader.raw('source-branch') ?? 'main';
    const base = repository.replace(/\/$/, '');
    const docs = formats.httpUrl(`${base}/blob/${branch}/${docsPath}`);
    if (docs) annotations['backstage.io/techdocs-ref'] = `url:${docs}`;
  }

  const listed = reader.list('component-annotations', entityAnnotation) ?? [];
  for (const { key, value } of listed) annotations[key] = value;
  return annotations;
}

/** The annotations by which TeraSky's other plugins find an instance. */
function instanceAnnotations(prefix: string, instance?: InstanceFacts) {
  const entries = Object.entries(instance?.terasky?.annotations ?? {});
  return Object.fromEntries(
    entries
      .filter(([, value]) => value && !value.includes('\0'))
      .map(([key, value]) => [
        key.includes('/') ? key : `${prefix}/${key}`,
        value.slice(0, MAX_ANNOTATION_LENGTH),
      ]),
  );
}

/** What TeraSky's annotations say, and what its defaults would add. */
export function readTeraSky(
  reader: AnnotationReader,
  object: ObjectRef,
  instance?: InstanceFacts,
) {
  for (const key of NOT_CARRIED_OVER.filter(name => reader.has(name))) {
    reader.reject(
      key,
      'Capstan makes no API entity from this annotation.',
      'Define the API in a catalog-info file, and name it in providesApis.',
    );
  }
  const namespace =
    reader.value('backstage-namespace', {
      parse: parseNamespace,
      expected: 'at most 63 letters, digits or "-"',
    }) ?? 'default';
  const automaticTags = [`cluster:${object.cluster}`, `kind:${object.kind}`];
  const systemName = parseName(object.namespace || object.name).value;
  const shared = readSharedTraits(reader);
  const api = instance?.terasky?.kind === 'component' && instance.terasky.api;
  return {
    name: reader.value('name', formats.slug),
    namespace,
    traits: {
      ...shared,
      ...(api && { consumesApis: [api, ...(shared.consumesApis ?? [])] }),
      type: reader.value('component-type', formats.keyword),
      tags: [
        ...automaticTags.flatMap(tag => parseTag(tag).value ?? []),
        ...(reader.list('backstage-tags', keyValueTag) ?? []),
      ],
      annotations: {
        ...(instance &&
          object.namespace && { [STOCK.namespace]: object.namespace }),
        ...readEntityAnnotations(reader),
        ...instanceAnnotations(reader.prefix, instance),
      },
    },
    system: systemName
      ? {
          ref: `system:${namespace}/${systemName}`,
          type:
            reader.value('system-type', formats.keyword) ??
            'kubernetes-namespace',
          domain: reader.value('domain', formats.refTo('domain')),
        }
      : undefined,
  };
}
