import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey, type Requirement } from '../kubernetes';
import type { Attachment } from './entries';
import type { Subject } from './model';
import { topOwnerOf, type OwnerLookup } from './ownerChain';

export interface ObjectLookup extends OwnerLookup {
  /** The workloads that a selector finds in a namespace or, given none, in a cluster. */
  select(
    cluster: string,
    namespace: string,
    selector: Requirement[],
  ): ObjectRef[];
  related: {
    /** The workloads that a Service is in front of. */
    behind(service: ObjectRef): ObjectRef[];
    /** The workloads that a custom resource is linked to. */
    ofResource(
      resource: ObjectRef,
      known: Pick<Subject, 'uid' | 'group'>,
    ): ObjectRef[];
  };
}

export const NO_TARGET = '';
export const NONE: readonly string[] = [];

// Beside objects' keys, an entry can depend on these.
export const SOURCES_KEY = 'sources';
export const linksKey = (cluster: string) => `links ${cluster}`;
export const scopeKey = (cluster: string, namespace: string) =>
  [cluster, namespace, '', ''].join('/');

/** Finds where the results about a subject are shown, and records what that depends on. */
export function attach(
  cluster: string,
  subject: Subject,
  lookup: ObjectLookup,
): Attachment {
  const { namespace, selector } = subject;
  if (selector) {
    const found = lookup.select(cluster, namespace, selector);
    return {
      targets: found.length > 0 ? found.map(objectKey) : [NO_TARGET],
      dependencies: [scopeKey(cluster, namespace)],
      hasRelated: false,
      unread: undefined,
    };
  }

  const asked = new Set<string>();
  const { owner, unread, isRetired } = topOwnerOf(cluster, subject, {
    kindsNamed: kind => lookup.kindsNamed(kind),
    find(object) {
      asked.add(objectKey(object));
      return lookup.find(object);
    },
    isKnownAbsent(object) {
      asked.add(SOURCES_KEY);
      return lookup.isKnownAbsent(object);
    },
  });
  let related: ObjectRef[] = [];
  if (owner && isKind(owner, 'Service')) {
    asked.add(scopeKey(cluster, namespace));
    related = lookup.related.behind(owner);
  } else if (owner && lookup.kindsNamed(owner.kind).length === 0) {
    asked.add(linksKey(cluster));
    // A custom resource can also be the top owner of a Pod.
    const known = subject.kind === owner.kind ? subject : {};
    related = lookup.related.ofResource(owner, known);
  }
  const targets = (isRetired ? [] : [owner, ...related]).map(it =>
    it ? objectKey(it) : NO_TARGET,
  );
  for (const key of targets) asked.delete(key);
  return {
    targets,
    dependencies: asked.size > 0 ? [...asked] : NONE,
    hasRelated: related.length > 0,
    unread,
  };
}
