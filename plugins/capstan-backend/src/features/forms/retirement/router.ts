import type { AuditorServiceCreateEventOptions } from '@backstage/backend-plugin-api';
import type { Request, Response, Router } from 'express';
import createRouter from 'express-promise-router';
import { z } from 'zod';
import { audited } from '../../../http/audited';
import { filterText, parseInput } from '../../../http/input';
import { RateLimit } from '../../../http/RateLimit';
import { callerOf } from '../access';
import type { FormContext } from '../delivery/DeliveryChecks';
import { answering } from '../http/answering';
import { flag, readBody } from '../http/entryRouter';
import { planRetirement, retire } from './retire';

export const RETIREMENT_PATHS = {
  plan: '/v1/retirements/:target/:name',
  retire: '/v1/retirements',
};

/** Each fetches a branch, and asks the catalog. */
const PLANS_PER_MINUTE = 120;

const planQuery = z.object({ namespace: filterText });
// Both are strict, or a misplaced dryRun would delete.
const retireQuery = z.strictObject({ dryRun: flag });
const retireBody = z.strictObject({
  target: z.string().trim().min(1).max(200),
  version: z
    .string()
    .trim()
    .max(400)
    .regex(/^[^_]*_[^_]+_[0-9a-f]+$/, 'expected a version, as Capstan gave it'),
});

/** The routes that say what would go with a resource, and retire it. */
export function retirementRouter(services: FormContext): Router {
  const { access, auditor, config } = services;
  const planLimit = new RateLimit(PLANS_PER_MINUTE, 'previews of retirements');
  const limit = new RateLimit(config.forms.submissionsPerMinute, 'retirements');

  async function admit(request: Request, within: RateLimit) {
    const credentials = await access.credentialsOf(request);
    const caller = await callerOf(services, credentials);
    within.take(caller.ref);
    return caller;
  }

  async function plan(request: Request) {
    const caller = await admit(request, planLimit);
    const { namespace = '' } = parseInput(planQuery, request.query);
    const { target, name } = request.params;
    return planRetirement(services, caller, target, { namespace, name });
  }

  async function act(request: Request, response: Response) {
    const { dryRun } = parseInput(retireQuery, request.query);
    const body = parseInput(retireBody, await readBody(request, response));
    const event: AuditorServiceCreateEventOptions = {
      eventId: 'form-retire',
      severityLevel: dryRun ? 'low' : 'high',
      request,
      meta: { ...body, dryRun },
    };
    // The permission and the rate are checked inside, so that refused attempts are audited too.
    const work = async () => {
      const caller = await admit(request, dryRun ? planLimit : limit);
      return retire(services, caller, { ...body, isDryRun: dryRun });
    };
    return audited(
      auditor,
      event,
      work,
      ({ accepted: _, pollUrl: __, ...rest }) => rest,
    );
  }

  return createRouter()
    .get(RETIREMENT_PATHS.plan, answering(plan))
    .post(RETIREMENT_PATHS.retire, answering(act));
}
