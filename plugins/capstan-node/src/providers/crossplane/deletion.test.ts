import { crossplaneProvider } from './provider';

it.each([
  [{}, 'deleted'],
  [{ deletionPolicy: 'Delete', managementPolicies: ['*'] }, 'deleted'],
  [{ deletionPolicy: 'Orphan' }, 'orphaned'],
  [{ deletionPolicy: 'Orphan', managementPolicies: ['*'] }, 'orphaned'],
  [
    { deletionPolicy: 'Orphan', managementPolicies: ['Observe', 'Delete'] },
    'deleted',
  ],
  [
    { deletionPolicy: 'Delete', managementPolicies: ['Observe', 'Create'] },
    'orphaned',
  ],
  [{ deletionPolicy: 'Delete', managementPolicies: ['Observe'] }, 'observed'],
  [{ managementPolicies: [] }, 'orphaned'],
  [{ managementPolicy: 'ObserveCreateUpdate' }, 'orphaned'],
  [{ managementPolicy: 'ObserveDelete' }, 'deleted'],
])('with %j, the external resource is %s', (spec, expected) => {
  const raw = { spec: { forProvider: {}, ...spec } };
  expect(crossplaneProvider.readManaged(raw).onDeletion).toBe(expected);
});
