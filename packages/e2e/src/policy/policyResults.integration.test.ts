import { attributionTests } from './__testUtils__/attributionTests';
import { belongingTests } from './__testUtils__/belongingTests';
import { fixtureTests } from './__testUtils__/fixtureTests';
import { fleetTests } from './__testUtils__/fleetTests';
import { policyStack } from './__testUtils__/policyStack';
import { statusTests } from './__testUtils__/statusTests';
import { tenancyTests } from './__testUtils__/tenancyTests';

// The suites share one stack, and later ones use the objects of earlier ones.
describe('policy results, on real API servers', () => {
  const stack = policyStack();
  attributionTests(stack);
  statusTests(stack);
  fleetTests(stack);
  fixtureTests(stack);
  belongingTests(stack);
  tenancyTests(stack);
});
