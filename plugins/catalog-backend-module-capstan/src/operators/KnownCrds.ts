import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirrorService,
  OperatorCluster,
  OperatorIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  crdKind,
  objectKey,
  rememberCrd,
  type CatalogChoice,
  type CrdSummary,
  type EvidenceTopic,
  type KnownCrd,
} from '@capstan-gitops/core';
import { PendingDeletions } from '../removal/PendingDeletions';
import type { Bearing } from '../removal/ClusterLosses';
import type { Losses, OpenLosses } from '../removal/Losses';
import type { StoredMap } from '../store/StoredMap';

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

/** Stands for what names a CRD's operator, which can go and return apart from the CRD. */
const evidenceKeyOf = ({ name }: KnownCrd | ObjectRef) => `evidence ${name}`;

export interface KnownCrdsOptions {
  fleet: Pick<OperatorIndexService, 'cluster'>;
  mirror: Pick<MirrorService, 'request'>;
  open: OpenLosses;
  retiredClusters: string[];
  stored: StoredMap<KnownCrd>;
  choice(): CatalogChoice | undefined;
  /** Asks for an `update` of the cluster. */
  onDue(cluster: string): void;
}

/** The CRDs of the mirror where it is current, and the stored ones everywhere else. */
export class KnownCrds {
  readonly #losses: Losses;
  readonly #pendingDeletions: PendingDeletions<CrdSummary>;
  /** The clusters whose stored CRDs have changed since their last update. */
  readonly #changed = new Set<string>();
  /** The clusters in which a CRD keeps its operator only for now. */
  readonly #unproven = new Set<string>();

  constructor(private readonly options: KnownCrdsOptions) {
    const { mirror, onDue, retiredClusters, stored } = options;
    for (const [key, { cluster }] of stored.values) {
      if (retiredClusters.includes(cluster)) stored.set(key, undefined);
    }
    this.#losses = options.open('crds', {
      bearingsIn: cluster => this.#bearingsIn(cluster),
      onDue: cluster => {
        this.#pendingDeletions.check();
        if (this.#unproven.has(cluster)) onDue(cluster);
      },
    });
    this.#pendingDeletions = new PendingDeletions({
      mirror,
      losses: this.#losses,
      counts: () => true,
      onConfirmed: object => {
        this.#forget(object);
        onDue(object.cluster);
      },
    });
  }

  all(): KnownCrd[] {
    return [...this.options.stored.values.values()];
  }

  /** Returns whether anything changed. */
  update(name: string): boolean {
    const cluster = this.options.fleet.cluster(name);
    if (cluster && isReadable(cluster)) this.#read(cluster, name);
    return this.#changed.delete(name);
  }

  /** Asks again about absences that the cluster has not confirmed. */
  check(): void {
    this.#pendingDeletions.check();
  }

  stop(): void {
    this.#pendingDeletions.stop();
  }

  #read(cluster: OperatorCluster, name: string): void {
    const { stored } = this.options;
    const unread = TOPICS.filter(topic => !cluster.hasSettled(topic));
    const found = new Map(cluster.knownCrds().map(crd => [keyOf(crd), crd]));
    this.#unproven.delete(name);
    for (const [key, crd] of found) {
      this.#pendingDeletions.find(objectOf(crd), !stored.values.has(key));
      if (stored.set(key, this.#withOperator(crd, unread)))
        this.#changed.add(name);
    }
    for (const [key, crd] of stored.values) {
      if (crd.cluster !== name || found.has(key)) continue;
      if (cluster.isWatched) {
        this.#pendingDeletions.doubt(crdKind, objectOf(crd));
        this.#losses.miss(name, evidenceKeyOf(crd));
      } else {
        this.#forget(objectOf(crd));
      }
    }
  }

  /** A restore brings a CRD back before the Deployment that shows whose it is. */
  #withOperator(found: KnownCrd, unread: EvidenceTopic[]): KnownCrd {
    const stored = this.options.stored.values.get(keyOf(found));
    const fresh = rememberCrd(found, stored, topic => unread.includes(topic));
    const kept = rememberCrd(found, stored, () => true);
    const key = evidenceKeyOf(found);
    if (kept.operator.id === found.operator.id)
      this.#losses.find(found.cluster, key);
    if (kept.operator.id === fresh.operator.id) return fresh;
    if (this.#losses.miss(found.cluster, key)) {
      this.#losses.forget(found.cluster, key);
      return fresh;
    }
    this.#unproven.add(found.cluster);
    return kept;
  }

  #forget(object: ObjectRef): void {
    this.#pendingDeletions.forget(object);
    this.#losses.forget(object.cluster, evidenceKeyOf(object));
    this.options.stored.set(keyOf(object), undefined);
    this.#changed.add(object.cluster);
  }

  *#bearingsIn(cluster: string): Iterable<Bearing> {
    const choice = this.options.choice();
    for (const crd of this.options.stored.values.values()) {
      const api = crd.cluster === cluster && choice?.apis.get(crd.name);
      if (!api) continue;
      const key = objectKey(objectOf(crd));
      yield { key, entityRef: api, role: 'resource' };
      const entityRef = choice?.operators.get(crd.operator.id);
      if (!entityRef) continue;
      yield { key, entityRef, role: 'resource' };
      yield { key: evidenceKeyOf(crd), entityRef, role: 'detail' };
    }
  }
}
