import {
  clusterKindNamed,
  identityOf,
  stringAt,
  valueAt,
  type CompositionProvider,
  type DefinedKind,
  type KindSpec,
} from '../../extensions/providerApi';
import { partKindsOf, searchOf } from './parts';
import { teraSkyEntityOf, templatesOf, type Rgd } from './teraSky';
import { definitionVerdict, instanceVerdict } from './verdicts';

function kindsOf(raw: unknown): DefinedKind[] {
  const schema = valueAt(raw, 'spec', 'schema');
  const kind = stringAt(schema, 'kind');
  const version = stringAt(schema, 'apiVersion');
  if (!kind || !version) return [];
  return [
    {
      role: 'instance',
      group: stringAt(schema, 'group') ?? 'kro.run',
      kind,
      versions: [version],
      namespaced: stringAt(schema, 'scope') !== 'Cluster',
      partKinds: partKindsOf(raw),
      crdLabels: {
        'kro.run/resource-graph-definition-name': identityOf(raw).name,
      },
    },
  ];
}

const definitionKind: KindSpec<Rgd> = {
  ...clusterKindNamed('kro.run', 'ResourceGraphDefinition', 'v1alpha1'),
  maxPageSize: 20,
  project: raw => ({
    ...identityOf(raw),
    kinds: kindsOf(raw),
    templates: templatesOf(raw),
    verdict: definitionVerdict(raw),
  }),
};

export const kroProvider: CompositionProvider<Rgd> = {
  id: 'kro',
  title: 'kro',
  definitionKind,
  teraSkyEntityOf,

  readInstance: (raw, kind) => ({
    verdict: instanceVerdict(raw),
    parts: [],
    search: searchOf(raw, kind),
  }),

  verdictOf: raw =>
    stringAt(raw, 'kind') === definitionKind.kind &&
    stringAt(raw, 'apiVersion')?.startsWith('kro.run/')
      ? definitionVerdict(raw)
      : undefined,

  makerOf({ labels }) {
    const uid = labels['kro.run/instance-id'];
    if (!uid) return undefined;
    return {
      uid,
      group: labels['kro.run/instance-group'],
      kind: labels['kro.run/instance-kind'],
      partName: labels['kro.run/node-id'],
    };
  },
};
