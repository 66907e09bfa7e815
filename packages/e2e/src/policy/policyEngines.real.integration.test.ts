import {
  ARGO_ROLLOUTS_PROGRAMS,
  describeWithPrograms,
  GATEKEEPER_PROGRAMS,
  KYVERNO_PROGRAMS,
} from '@capstan-gitops/devcluster';
import { engineStack } from './__testUtils__/engineStack';
import { realGatekeeperTests } from './__testUtils__/realGatekeeperTests';
import { realKyvernoTests } from './__testUtils__/realKyvernoTests';

describeWithPrograms(
  [...KYVERNO_PROGRAMS, ...GATEKEEPER_PROGRAMS, ...ARGO_ROLLOUTS_PROGRAMS],
  'policy results of the sample, from the real engines',
  () => {
    const stack = engineStack();
    realKyvernoTests(stack);
    realGatekeeperTests(stack);
  },
);
