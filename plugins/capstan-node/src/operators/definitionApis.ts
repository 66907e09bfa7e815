import { definitionApiRef, type KnownDefinition } from '@capstan-gitops/core';
import type { CapstanConfig } from '../config/readCapstanConfig';
import type {
  CompositionProvider,
  GroupKind,
} from '../extensions/compositionProviders';
import type { InfrastructureIndexService } from '../infrastructure/InfrastructureIndexService';
import type { DeclaredDefinition } from '../infrastructure/types';

/**
 * What the catalog needs of a definition, but for its schemas.
 *
 * @public
 */
export function knownDefinitionOf(
  infrastructure: InfrastructureIndexService,
  provider: CompositionProvider,
  cluster: string,
  { name, kinds, declaration }: DeclaredDefinition,
): KnownDefinition {
  const { group, kind } = provider.definitionKind;
  const servedAs = (it: GroupKind) =>
    infrastructure.instanceKindOf({ ...it, cluster });
  const granted = kinds.filter(
    it => !infrastructure.isRefused(cluster, name, it),
  );
  // A claim is nothing without its composite.
  const own = granted.every(it => it.role === 'claim') ? [] : granted;
  return {
    object: { cluster, group, kind, namespace: '', name },
    provider: provider.id,
    annotations: declaration.annotations,
    crds: {},
    kinds: own.map(it => ({
      group: it.group,
      kind: it.kind,
      versions: it.versions,
      plural: it.plural ?? servedAs(it)?.plural,
    })),
  };
}

/**
 * The ref of the API that the instances of a kind use. Nothing if there is none.
 *
 * @public
 */
export function definitionApiRefOf(
  infrastructure: InfrastructureIndexService,
  config: CapstanConfig,
  kind: GroupKind & { cluster: string },
): string | undefined {
  const defined = infrastructure.instanceKindOf(kind);
  if (!defined) return undefined;
  const { provider, cluster, definition } = defined;
  const definitions = infrastructure.definitions().get(provider);
  const found = definitions?.get(cluster, '', definition);
  return (
    found &&
    definitionApiRef(
      knownDefinitionOf(infrastructure, provider, cluster, found),
      config,
    )
  );
}
