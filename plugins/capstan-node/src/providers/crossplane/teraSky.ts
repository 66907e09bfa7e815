import type {
  DefinedKind,
  TeraSkyEntity,
  TeraSkyInstanceSettings,
  TeraSkySubject,
} from '../../extensions/providerApi';
import type { Xrd } from './definitions';

const SELECTOR = 'backstage.io/kubernetes-label-selector';

const describing = (role: string, name: string, of: DefinedKind) => ({
  [`${role}-name`]: name,
  [`${role}-kind`]: of.kind,
  [`${role}-group`]: of.group,
  [`${role}-version`]: of.versions[0],
  [`${role}-plural`]: of.plural ?? '',
});

/** TeraSky makes an entity of each composite that is not legacy and, if asked, of each claim. */
export function teraSkyEntityOf(
  { object, reading, kind, definition, functions }: TeraSkySubject<Xrd>,
  { crossplane: { enabled, claims } }: TeraSkyInstanceSettings,
): TeraSkyEntity | undefined {
  const isClaim = kind.role === 'claim';
  const isIngested = isClaim
    ? claims.ingestAllClaims
    : definition.scope !== 'LegacyCluster';
  if (!enabled || !isIngested) return undefined;
  const { cluster, namespace, name } = object;
  const type = isClaim ? 'crossplane-claim' : 'crossplane-xr';
  const composite = isClaim ? reading.parts.at(0)?.name : name;
  const labels = Object.entries({
    ...(isClaim && { 'claim-name': name, 'claim-namespace': namespace }),
    ...(composite && { composite }),
  });
  return {
    kind: claims.ingestAsResources ? 'resource' : 'component',
    type,
    annotations: {
      'component-type': type,
      'crossplane-resource': 'true',
      'composition-name': reading.composition ?? '',
      'composition-functions': functions.join(','),
      ...describing('composite', composite ?? '', definition.kinds.at(-1)!),
      ...(isClaim
        ? describing('claim', name, kind)
        : {
            'composite-namespace': namespace || 'default',
            'crossplane-version': 'v2',
            'crossplane-scope': definition.scope,
            'backstage.io/kubernetes-cluster': cluster,
          }),
      [SELECTOR]: labels
        .map(([key, value]) => `crossplane.io/${key}=${value}`)
        .join(','),
    },
  };
}
