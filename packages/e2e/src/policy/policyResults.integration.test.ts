import { fixtureTests } from './__testUtils__/fixtureTests';
import { policyStack } from './__testUtils__/policyStack';
import { statusTests } from './__testUtils__/statusTests';

// What needs no real API server is in routes/policy.test.ts.
describe('policy results, on real API servers', () => {
  const stack = policyStack();
  statusTests(stack);
  fixtureTests(stack);
});
