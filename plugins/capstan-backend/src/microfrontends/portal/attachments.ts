import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey, type WorkloadSettings } from '@capstan-gitops/core';
import { mayJoin } from '@capstan-gitops/core/microfrontends';
import type { EntityRecord } from './Records';

export interface Evidence {
  /** The catalog writer's rule, applied to what this replica sees now. */
  byRule(object: ObjectRef): string | undefined;
  records: ReadonlyMap<string, EntityRecord>;
  /** Who holds a name depends on every cluster, so with one unread the rule may err. */
  isBlind: boolean;
  settings: WorkloadSettings;
}

/**
 * The entity of each object. The rule is ahead of the catalog, but the catalog
 * knows the owners, and remembers the clusters that cannot be read.
 */
export function attachments({ byRule, records, isBlind, settings }: Evidence) {
  const recorded = new Map(
    [...records].flatMap(([ref, { objects }]) =>
      objects.map(object => [objectKey(object), ref] as const),
    ),
  );
  return {
    entityOf(object: ObjectRef): string | undefined {
      const remembered = recorded.get(objectKey(object));
      if (isBlind && remembered) return remembered;
      const ref = byRule(object);
      const record = ref && records.get(ref);
      if (!record || !mayJoin(settings, record.owner, object)) return undefined;
      const isNeighbour = (it: ObjectRef) => it.namespace === object.namespace;
      return !isBlind || record.objects.some(isNeighbour) ? ref : undefined;
    },
    isRecorded: (object: ObjectRef) =>
      byRule(object) === recorded.get(objectKey(object)),
  };
}
