import { describeWithFixtures } from '@capstan-gitops/devcluster';
import { actingTests } from './__testUtils__/actingTests';
import { listingTests } from './__testUtils__/listingTests';
import { notifyingTests } from './__testUtils__/notifyingTests';
import { rolloutStack } from './__testUtils__/rolloutStack';
import { statusTests } from './__testUtils__/statusTests';

// The suites share one stack, and later ones use the objects of earlier ones.
describeWithFixtures('rollouts, on real API servers and CRDs', () => {
  const stack = rolloutStack();
  statusTests(stack);
  actingTests(stack);
  listingTests(stack);
  notifyingTests(stack);
});
