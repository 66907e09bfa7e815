import type {
  Dependent,
  EntitySourceContext,
  OperatorCluster,
  StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  crdKind,
  rememberCrd,
  type CatalogChoice,
  type EvidenceTopic,
  type KnownCrd,
} from '@capstan-gitops/core';

const TOPICS = ['packages', 'roles', 'webhooks', 'managers'] as const;

const keyOf = ({ cluster, name }: KnownCrd) => `${cluster}/${name}`;

/** The evidence of a CRD's operator can go and return apart from the CRD. */
const evidenceKeyOf = ({ name }: KnownCrd) => `evidence ${name}`;

// Without the wait, a CRD would be written under its group's name, and again under its operator's.
function isReadable(cluster: OperatorCluster): boolean {
  return (
    cluster.hasSettled('crds') &&
    !TOPICS.some(topic => cluster.sources(topic).some(it => it.connecting))
  );
}

function* dependentsOf(
  crd: KnownCrd,
  choice: CatalogChoice | undefined,
): Iterable<Dependent> {
  const api = choice?.apis.get(crd.name);
  if (!api) return;
  yield { entityRef: api, role: 'resource' };
  const entityRef = choice?.operators.get(crd.operator.id);
  if (!entityRef) return;
  yield { entityRef, role: 'resource' };
  yield { entityRef, role: 'detail', key: evidenceKeyOf(crd) };
}

export interface FollowCrdsOptions {
  context: Pick<EntitySourceContext, 'lastKnown'>;
  stored: StoredMap<KnownCrd>;
  choice(): CatalogChoice | undefined;
  onChange(): void;
  /** Asks for the cluster to be read again. */
  onDetailDue(cluster: string): void;
}

/** Gives the function that brings the stored CRDs up to date with a cluster, if that is current. */
export function followCrds(
  options: FollowCrdsOptions,
): (cluster: OperatorCluster) => void {
  const store = options.context.lastKnown(options.stored, {
    objectOf: ({ cluster, name }) => ({
      cluster,
      namespace: '',
      kind: crdKind.kind,
      name,
    }),
    dependentsOf: crd => dependentsOf(crd, options.choice()),
    detailKeyOf: evidenceKeyOf,
    onChange: options.onChange,
    onDetailDue: options.onDetailDue,
  });

  /** A restore brings a CRD back before the Deployment that shows whose it is. */
  function withOperator(found: KnownCrd, unread: EvidenceTopic[]): KnownCrd {
    const stored = store.values.get(keyOf(found));
    const fresh = rememberCrd(found, stored, topic => unread.includes(topic));
    const kept = rememberCrd(found, stored, () => true);
    const key = evidenceKeyOf(found);
    if (kept.operator.id === found.operator.id)
      store.markDetailPresent(found.cluster, key);
    const isLost = kept.operator.id !== fresh.operator.id;
    return isLost && store.keepsDetail(found.cluster, key) ? kept : fresh;
  }

  return cluster => {
    if (!isReadable(cluster)) return;
    const unread = TOPICS.filter(topic => !cluster.hasSettled(topic));
    const found = new Map(cluster.knownCrds().map(crd => [keyOf(crd), crd]));
    for (const [key, crd] of found) store.set(key, withOperator(crd, unread));
    for (const [key] of store.absentFrom(cluster.name, found)) {
      if (cluster.isWatched) store.markMissing(key, { spec: crdKind });
      else store.delete(key);
    }
  };
}
