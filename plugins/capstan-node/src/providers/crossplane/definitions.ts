import {
  clusterKindNamed,
  identityOf,
  listAt,
  stringAt,
  valueAt,
  type CompositionDefinition,
  type DefinedKind,
  type KindSpec,
} from '../../extensions/providerApi';
import { definitionVerdict } from './verdicts';

export interface Xrd extends CompositionDefinition {
  scope: string;
}

/** An API server fills it in. In a manifest, the default depends on the version. */
function scopeOf(raw: unknown): string {
  const isModern =
    stringAt(raw, 'apiVersion')?.endsWith('/v2') &&
    !valueAt(raw, 'spec', 'claimNames');
  return (
    stringAt(raw, 'spec', 'scope') ??
    (isModern ? 'Namespaced' : 'LegacyCluster')
  );
}

function kindsOf(spec: unknown, scope: string): DefinedKind[] {
  const served = listAt(spec, 'versions').filter(it => valueAt(it, 'served'));
  // The referenceable version is the stored one, and needs no conversion.
  const versions = [
    ...served.filter(it => valueAt(it, 'referenceable')),
    ...served.filter(it => !valueAt(it, 'referenceable')),
  ].flatMap(it => stringAt(it, 'name') ?? []);
  const group = stringAt(spec, 'group');
  const named = (key: string, role: DefinedKind['role']): DefinedKind[] => {
    const kind = stringAt(spec, key, 'kind');
    const plural = stringAt(spec, key, 'plural');
    const namespaced = role === 'claim' || scope === 'Namespaced';
    return group && kind && plural && versions.length > 0
      ? [{ role, group, kind, plural, versions, namespaced }]
      : [];
  };
  return [
    ...(scope === 'LegacyCluster' ? named('claimNames', 'claim') : []),
    ...named('names', 'composite'),
  ];
}

/** Crossplane 2 serves every XRD in both versions. */
export const xrdKind: KindSpec<Xrd> = {
  ...clusterKindNamed(
    'apiextensions.crossplane.io',
    'CompositeResourceDefinition',
    'v2',
    'v1',
  ),
  maxPageSize: 20,
  project: raw => ({
    ...identityOf(raw),
    scope: scopeOf(raw),
    kinds: kindsOf(valueAt(raw, 'spec'), scopeOf(raw)),
    verdict: definitionVerdict(raw),
  }),
};
