import type { Entity } from '@backstage/catalog-model';
import { sortedSet } from '../../collections';
import { readSharedTraits } from '../../workloads/annotations/farm';
import { tag } from '../../workloads/annotations/formats';
import { entityAnnotation } from '../../workloads/annotations/terasky';
import { parseTag, splitRef } from '../../workloads/names';
import { crdManifestOf } from '../schema/crdManifest';
import {
  apiDefinitionOf,
  emptyDefinition,
  type ApiDefinition,
  type SchemaSource,
} from '../schema/openApi';
import { configuredOwnerOf } from '../settings';
import { crdNameOf, readerOf, type DefinedApi } from './definedApis';
import type { DefinitionSettings, KnownDefinition } from './model';

const TERASKY_SYSTEM = 'system:default/kubernetes-auto-ingested';

/** What a definition's annotations say of its API, and which of them could not be used. */
export function readDefinition(
  definition: Pick<KnownDefinition, 'object' | 'kinds' | 'annotations'>,
  { operators, workloads: { annotationPrefix, terasky } }: DefinitionSettings,
) {
  const own = readerOf(definition, annotationPrefix);
  const { owner, system, title, description, lifecycle, links } =
    readSharedTraits(own);
  const tags = own.list('tags', tag) ?? [];
  const theirs = terasky.enabled
    ? readerOf(definition, terasky.annotationPrefix)
    : undefined;
  const annotations = theirs?.list('api-annotations', entityAnnotation);
  const groups = definition.kinds.map(it => it.group);
  return {
    owner:
      owner ??
      (theirs ? terasky.defaultOwner : configuredOwnerOf(groups, operators)),
    system: system ?? (theirs && TERASKY_SYSTEM),
    lifecycle: lifecycle ?? (theirs && 'production'),
    title,
    description,
    links,
    tags,
    annotations:
      annotations &&
      Object.fromEntries(annotations.map(it => [it.key, it.value])),
    problems: [...own.problems, ...(theirs?.problems ?? [])],
  };
}

/** Where an API's schemas can be read, the preferred cluster first. */
export function schemaSourcesOf(
  { copies, version }: DefinedApi,
  { workloads: { terasky } }: DefinitionSettings,
): SchemaSource[] {
  const asCrd = terasky.ingestAPIsAsCRDs && version;
  return copies.flatMap(({ object: { cluster }, kinds, crds }) => {
    const names = kinds.map(crdNameOf).filter(name => crds[name]);
    if (names.length === 0) return [];
    const [{ kind, group }] = kinds;
    return {
      cluster,
      kind,
      group,
      names,
      revision: [
        asCrd ? 'crd' : 'openapi',
        ...names.map(it => crds[it]),
      ].join(),
      isDefined: true,
      convert: ([first, ...others]) =>
        asCrd
          ? crdManifestOf(others.at(-1) ?? first, asCrd)
          : apiDefinitionOf(first, { version, others }),
    };
  });
}

/** @param definition - Absent while no cluster has made its CRD. */
export function definedApiEntity(
  entityRef: string,
  { copies: [preferred], version }: DefinedApi,
  definition: ApiDefinition | undefined,
  settings: DefinitionSettings,
): Entity {
  const [{ kind, group }] = preferred.kinds;
  const said = readDefinition(preferred, settings);
  const { name, namespace } = splitRef(entityRef);
  const { type, text, summary, lifecycle } =
    definition ??
    emptyDefinition(
      kind,
      group,
      `Its ${preferred.object.kind} has made no CRD yet. The Usage tab says why.`,
    );
  const tags = [
    ...(version ? [] : ['crd']),
    parseTag(preferred.provider).value ?? [],
    said.tags,
  ];
  return {
    apiVersion: 'backstage.io/v1alpha1',
    kind: 'API',
    metadata: {
      name,
      namespace,
      title: said.title ?? (version ? name : `${kind} (${group})`),
      description: said.description ?? summary,
      tags: sortedSet(tags.flat()),
      links: said.links,
      annotations: said.annotations,
    },
    spec: {
      type: type ?? 'openapi',
      lifecycle: said.lifecycle ?? lifecycle,
      owner: said.owner,
      system: said.system,
      definition: text,
    },
  };
}
