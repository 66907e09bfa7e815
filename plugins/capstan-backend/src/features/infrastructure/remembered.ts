import {
  type Gap,
  type InfrastructureTree,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { gapsIn, unreadGap, type GapServices } from './gaps';
import type { Ref } from './nodes';

/** Why it is not known whether an instance exists. Nothing if a complete list tells. */
export function whyUnread(
  services: GapServices,
  { cluster, group, kind, namespace }: Ref,
): Gap | undefined {
  const { infrastructure, mirror } = services;
  const unwatched = unreadGap(
    cluster,
    `Capstan no longer watches this part of ${cluster}.`,
  );
  if (!mirror.clusters().some(it => it.name === cluster)) return unwatched;
  const watched = infrastructure
    .instanceKinds(cluster)
    .find(({ defined }) => defined.group === group && defined.kind === kind);
  if (watched) {
    const source = watched.mirrored.sourceOf(cluster, namespace);
    return source ? gapsIn(services, [source])[0] : unwatched;
  }
  if (infrastructure.knowsInstanceKinds(cluster)) return undefined;
  const definitions = Array.from(infrastructure.definitions().values(), it =>
    it.sourceOf(cluster, ''),
  );
  return (
    gapsIn(services, definitions)[0] ??
    unreadGap(cluster, `The kind ${kind} has not been found in ${cluster} yet.`)
  );
}

/** Stands for an instance that only the catalog remembers. Another team's namesake reads as missing. */
export function rememberedTree(
  services: GapServices,
  object: Ref,
): { tree: InfrastructureTree; gaps: Gap[] } {
  const gap = whyUnread(services, object);
  const defined = services.infrastructure.instanceKindOf(object);
  const facts = {
    role: defined?.role ?? 'instance',
    health: 'unknown',
    message: gap?.reason ?? 'It does not exist.',
  } as const;
  const title = `${object.kind} ${object.name} ${gap ? 'cannot be read' : 'does not exist'}`;
  const tree: InfrastructureTree = {
    ...object,
    ...facts,
    apiVersion: [object.group, defined?.versions[0]].filter(Boolean).join('/'),
    absence: gap ? 'unread' : 'missing',
    isCause: true,
    children: [],
    provider: defined?.provider.id ?? '',
    title: defined?.provider.title ?? '',
    definition: defined?.definition ?? '',
    causes: [{ object, title, ...facts }],
  };
  return { tree, gaps: gap ? [gap] : [] };
}
