import { parseEntityRef } from '@backstage/catalog-model';
import type { OperatorIndexService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  homesOf,
  type KnownCrd,
  type NameAssignment,
} from '@capstan-gitops/core';

/** The namespaces from which operators are run, as the mirror shows them now. */
export class OperatorNamespaces {
  constructor(private readonly operators: OperatorIndexService) {}

  /** Gives nothing unless the mirror shows the evidence that is stored. */
  ofCrd({ cluster, name, evidence }: KnownCrd): string[] | undefined {
    const found = this.operators.cluster(cluster)?.crds().get(name);
    return found?.evidence.type === evidence
      ? homesOf(found, found.crd.helmRelease)
      : undefined;
  }

  /** Those of the operator or API that has reserved a name. */
  ofName({ seats: [asked] }: NameAssignment): string[] {
    const { name } = parseEntityRef(asked);
    return this.operators
      .clusters()
      .flatMap(cluster => [...cluster.crds().values()])
      .filter(it => [it.operator.id, it.crd.name].includes(name))
      .flatMap(it => homesOf(it, it.crd.helmRelease));
  }
}
