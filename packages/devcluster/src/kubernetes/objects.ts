import { parseAllDocuments } from 'yaml';

/** Enough to address an object. A whole object will do. */
export interface ObjectRef {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string };
}

export interface KubeObject<
  Spec = unknown,
  Status = unknown,
> extends ObjectRef {
  metadata: ObjectRef['metadata'] & {
    uid?: string;
    resourceVersion?: string;
    generation?: number;
    creationTimestamp?: string;
    deletionTimestamp?: string;
    deletionGracePeriodSeconds?: number;
    finalizers?: string[];
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    ownerReferences?: { kind: string; name: string; uid?: string }[];
  };
  spec?: Spec;
  status?: Status;
  [field: string]: unknown;
}

/** The objects in a YAML text of one or more documents. */
export function parseManifests(text: string): KubeObject[] {
  return parseAllDocuments(text)
    .map(document => {
      if (document.errors.length > 0) throw document.errors[0];
      return document.toJS();
    })
    .filter(Boolean);
}

export function namespaceNamed(name: string): KubeObject {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

/** The owner reference by which an object says that this one controls it. */
export function controlledBy({ apiVersion, kind, metadata }: KubeObject) {
  const { name, uid } = metadata;
  const flags = { controller: true, blockOwnerDeletion: true };
  return [{ apiVersion, kind, name, uid, ...flags }];
}
