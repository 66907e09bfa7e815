import { fixtureTests } from './__testUtils__/fixtureTests';
import { operatorStack } from './__testUtils__/operatorStack';
import { outageTests } from './__testUtils__/outageTests';

// What needs no real API server is in routes/operators.test.ts.
describe('operators, on real API servers', () => {
  const stack = operatorStack();
  outageTests(stack);
  fixtureTests(stack);
});
