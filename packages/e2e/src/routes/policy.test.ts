import { attributionTests } from '../policy/__testUtils__/attributionTests';
import {
  overviewTests,
  volumeTests,
} from '../policy/__testUtils__/overviewTests';
import { otherObjectTests } from '../policy/__testUtils__/otherObjectTests';
import { policyStack } from '../policy/__testUtils__/policyStack';
import { tenancyTests } from '../policy/__testUtils__/tenancyTests';
import { freshStandIns, standIns } from './__testUtils__/standIns';

describe('attribution', () => {
  const stack = policyStack(freshStandIns);
  attributionTests(stack);
  otherObjectTests(stack);
});

describe('the Policy page', () => {
  overviewTests(policyStack(standIns));
});

describe('in one catalog', () => {
  const stack = policyStack(standIns);
  volumeTests(stack);
  tenancyTests(stack);
});
