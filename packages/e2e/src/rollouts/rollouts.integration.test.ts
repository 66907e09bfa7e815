import { describeWithFixtures } from '@capstan-gitops/devcluster';
import { actingTests } from './__testUtils__/actingTests';
import { crashTests } from './__testUtils__/notifyingTests';
import { rolloutStack } from './__testUtils__/rolloutStack';

// What needs no real API server is in routes/rollouts.test.ts.
describeWithFixtures('rollouts, on real API servers and CRDs', () => {
  const stack = rolloutStack();
  actingTests(stack);
  crashTests(stack);
});
