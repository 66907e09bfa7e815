import { entityTests } from './__testUtils__/entityTests';
import { fixtureTests } from './__testUtils__/fixtureTests';
import { operatorStack } from './__testUtils__/operatorStack';
import { outageTests } from './__testUtils__/outageTests';
import { routeTests } from './__testUtils__/routeTests';
import { tenancyTests } from './__testUtils__/tenancyTests';
import { troubleTests } from './__testUtils__/troubleTests';

// The suites share one stack, and later ones use the objects of earlier ones.
describe('operators, on real API servers', () => {
  const stack = operatorStack();
  entityTests(stack);
  routeTests(stack);
  fixtureTests(stack);
  troubleTests(stack);
  tenancyTests(stack);
  outageTests(stack);
});
