import {
  builtInCompositionProviders,
  type CapstanConfig,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { groupOf, type Fields } from '@capstan-gitops/core';
import { Kinds } from '@capstan-gitops/core/admission';

interface Served {
  group: string;
  kind: string;
  versions: string[];
  namespaced?: boolean;
  plural?: string;
}

function crdOf({ group, kind, versions, namespaced, plural }: Served): Fields {
  const [likely] = new Kinds([]).of({ apiVersion: `${group}/v`, kind }).plurals;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    spec: {
      group,
      names: { kind, plural: plural ?? likely },
      scope: namespaced ? 'Namespaced' : 'Cluster',
      versions: versions.map(name => ({ name })),
    },
  };
}

/** The names and scopes of the definitions among some objects, and of the kinds that they add, as CRDs. */
export function definedKinds(all: Fields[], config: CapstanConfig): Fields[] {
  return builtInCompositionProviders(config).flatMap(({ definitionKind }) => {
    const definitions = all.filter(
      it =>
        it.kind === definitionKind.kind && groupOf(it) === definitionKind.group,
    );
    if (definitions.length === 0) return [];
    const added = definitions.flatMap(
      it => definitionKind.project(it)?.kinds ?? [],
    );
    return [definitionKind, ...added].map(crdOf);
  });
}
