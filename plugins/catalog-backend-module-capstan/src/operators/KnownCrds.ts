import type {
  OperatorCluster,
  OperatorFleetService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { rememberCrd, type KnownCrd } from '@capstan-gitops/core';
import type { StoredMap } from '../store/StoredMap';

const TOPICS = ['packages', 'roles', 'webhooks', 'managers'] as const;

const keyOf = ({ cluster, name }: KnownCrd) => `${cluster}/${name}`;

// Without the wait, a CRD would be written under its group's name, and again under its operator's.
function isReadable(cluster: OperatorCluster): boolean {
  return (
    cluster.hasSettled('crds') &&
    !TOPICS.some(topic => cluster.sources(topic).some(it => it.connecting))
  );
}

/** The CRDs of the mirror where it is current, and the stored ones everywhere else. */
export class KnownCrds {
  constructor(
    private readonly fleet: OperatorFleetService,
    private readonly stored: StoredMap<KnownCrd>,
    retiredClusters: string[],
  ) {
    for (const [key, { cluster }] of stored.values) {
      if (retiredClusters.includes(cluster)) stored.set(key, undefined);
    }
  }

  all(): KnownCrd[] {
    return [...this.stored.values.values()];
  }

  /** Returns whether anything changed. */
  update(name: string): boolean {
    const cluster = this.fleet.cluster(name);
    if (!cluster || !isReadable(cluster)) return false;
    const unread = TOPICS.filter(topic => !cluster.hasSettled(topic));
    const found = new Map(cluster.knownCrds().map(crd => [keyOf(crd), crd]));
    let hasChanged = false;
    for (const [key, crd] of found) {
      const known = rememberCrd(crd, this.stored.values.get(key), topic =>
        unread.includes(topic),
      );
      if (this.stored.set(key, known)) hasChanged = true;
    }
    for (const [key, crd] of this.stored.values) {
      if (crd.cluster !== name || found.has(key)) continue;
      this.stored.set(key, undefined);
      hasChanged = true;
    }
    return hasChanged;
  }
}
