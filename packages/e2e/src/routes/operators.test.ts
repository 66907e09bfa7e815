import { entityTests } from '../operators/__testUtils__/entityTests';
import { operatorStack } from '../operators/__testUtils__/operatorStack';
import { restartTests } from '../operators/__testUtils__/outageTests';
import { changeTests, routeTests } from '../operators/__testUtils__/routeTests';
import { tenancyTests } from '../operators/__testUtils__/tenancyTests';
import { troubleTests } from '../operators/__testUtils__/troubleTests';
import { freshStandIns, standIns } from './__testUtils__/standIns';

describe('as the clusters change', () => {
  const stack = operatorStack(freshStandIns);
  entityTests(stack);
  changeTests(stack);
  troubleTests(stack);
  restartTests(stack);
});

describe('the routes', () => {
  routeTests(operatorStack(standIns));
});

describe('operators', () => {
  tenancyTests(operatorStack(standIns));
});
