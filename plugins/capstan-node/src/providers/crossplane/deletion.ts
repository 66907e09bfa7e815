import {
  stringAt,
  valueAt,
  type ManagedReading,
} from '../../extensions/providerApi';

/** The older `managementPolicy` of provider-kubernetes, in the terms that replaced it. */
const OLDER_POLICIES = new Map([
  ['Observe', ['Observe']],
  ['ObserveCreateUpdate', ['Observe', 'Create', 'Update']],
]);

/** What a provider does with the external resource when its managed resource is deleted. */
export function onDeletionOf(raw: unknown): ManagedReading['onDeletion'] {
  const given = valueAt(raw, 'spec', 'managementPolicies');
  const older = stringAt(raw, 'spec', 'managementPolicy') ?? '';
  const policies = new Set<unknown>(
    OLDER_POLICIES.get(older) ?? (Array.isArray(given) ? given : ['*']),
  );
  if (policies.size === 1 && policies.has('Observe')) return 'observed';
  // Policies that name Delete win over `deletionPolicy: Orphan`. The default `*` does not.
  if (policies.has('Delete')) return 'deleted';
  const isOrphaned = stringAt(raw, 'spec', 'deletionPolicy') === 'Orphan';
  return policies.has('*') && !isOrphaned ? 'deleted' : 'orphaned';
}
