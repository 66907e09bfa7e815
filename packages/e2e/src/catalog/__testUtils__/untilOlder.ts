import { waitFor } from '@capstan-gitops/devcluster';

/** Waits until anything created next is younger than the object: creation times are whole seconds. */
export function untilOlder(object) {
  return waitFor(
    () => Date.now() >= Date.parse(object.metadata.creationTimestamp) + 1000,
  );
}
