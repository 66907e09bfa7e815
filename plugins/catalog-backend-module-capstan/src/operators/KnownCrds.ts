import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirrorService,
  OperatorCluster,
  OperatorFleetService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  crdKind,
  rememberCrd,
  type CrdSummary,
  type KnownCrd,
} from '@capstan-gitops/core';
import type { StoredMap } from '../store/StoredMap';
import { Absences } from '../writer/Absences';

const TOPICS = ['packages', 'roles', 'webhooks', 'managers'] as const;

const keyOf = ({ cluster, name }: KnownCrd | ObjectRef) => `${cluster}/${name}`;

function objectOf({ cluster, name }: KnownCrd): ObjectRef {
  return { cluster, namespace: '', kind: crdKind.kind, name };
}

// Without the wait, a CRD would be written under its group's name, and again under its operator's.
function isReadable(cluster: OperatorCluster): boolean {
  return (
    cluster.hasSettled('crds') &&
    !TOPICS.some(topic => cluster.sources(topic).some(it => it.connecting))
  );
}

/** The CRDs of the mirror where it is current, and the stored ones everywhere else. */
export class KnownCrds {
  /** Those that this replica's mirror has held, so that their absence is a deletion. */
  readonly #seen = new Set<string>();
  readonly #absences: Absences<CrdSummary>;

  constructor(
    private readonly fleet: OperatorFleetService,
    private readonly stored: StoredMap<KnownCrd>,
    retiredClusters: string[],
    mirror: Pick<MirrorService, 'request'>,
    onGone: (cluster: string) => void,
  ) {
    for (const [key, { cluster }] of stored.values) {
      if (retiredClusters.includes(cluster)) stored.set(key, undefined);
    }
    this.#absences = new Absences({
      mirror,
      counts: () => true,
      onConfirmed: object => {
        // So the next update takes it for deleted.
        this.#seen.add(keyOf(object));
        onGone(object.cluster);
      },
    });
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
      this.#seen.add(key);
      this.#absences.drop(objectOf(crd));
      const known = rememberCrd(crd, this.stored.values.get(key), topic =>
        unread.includes(topic),
      );
      if (this.stored.set(key, known)) hasChanged = true;
    }
    for (const [key, crd] of this.stored.values) {
      if (crd.cluster !== name || found.has(key)) continue;
      if (this.#seen.delete(key) || !cluster.isWatched) {
        this.#absences.drop(objectOf(crd));
        this.stored.set(key, undefined);
        hasChanged = true;
      } else {
        this.#absences.doubt(crdKind, objectOf(crd));
      }
    }
    return hasChanged;
  }

  /** Asks again about absences that the cluster has not confirmed. */
  check(): void {
    this.#absences.check();
  }

  stop(): void {
    this.#absences.stop();
  }
}
