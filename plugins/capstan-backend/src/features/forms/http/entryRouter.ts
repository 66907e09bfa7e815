import type { AuditorServiceCreateEventOptions } from '@backstage/backend-plugin-api';
import type { ApplyAccepted } from '@capstan-gitops/backstage-plugin-capstan-common';
import { stringAt } from '@capstan-gitops/core';
import type { Request, Response, Router } from 'express';
import createRouter from 'express-promise-router';
import { audited } from '../../../http/audited';
import { RateLimit } from '../../../http/RateLimit';
import { callerOf, submittableForm } from '../access';
import type { FormContext } from '../delivery/DeliveryChecks';
import type { Entry } from '../drafts';
import { preview } from '../preview';
import { applyEntry, proposeEntry } from '../submit';
import { answering } from './answering';
import { readEntry } from './readEntry';

export const ENTRY_PATHS = {
  apply: '/v1/apply',
  preview: '/v1/preview',
  propose: '/v1/proposals',
};

const PREVIEWS_PER_MINUTE = 600;
const AUDITED_FIELDS = [
  'name',
  'namespace',
  'kind',
  'delivery',
  'changed',
  'path',
  'commit',
  'pullRequestUrl',
] as const;

/** The routes that take a filled-in form. */
export function entryRouter(services: FormContext): Router {
  const { access, auditor, config } = services;
  const previewLimit = new RateLimit(
    PREVIEWS_PER_MINUTE,
    'previews and dry runs',
  );
  const { submissionsPerMinute } = config.forms;
  // A pull request from a script passes both routes, and counts once in each.
  const limits = {
    apply: new RateLimit(submissionsPerMinute, 'submissions'),
    propose: new RateLimit(submissionsPerMinute, 'submissions'),
  };

  type Sent = Awaited<ReturnType<typeof readEntry>>;

  async function admit(
    request: Request,
    sent: Sent,
    limit: RateLimit,
  ): Promise<Entry> {
    const credentials = await access.credentialsOf(request);
    const caller = await callerOf(services, credentials);
    limit.take(caller.ref);
    const form = await submittableForm(services, caller, sent.target);
    return { ...sent, caller, form };
  }

  async function submit(
    actionType: keyof typeof limits,
    request: Request,
    response: Response,
  ): Promise<ApplyAccepted> {
    const sent = await readEntry(request, response);
    const { isDryRun, target, version, update } = sent;
    const name = stringAt(sent.input, 'name')?.slice(0, 253);
    const event: AuditorServiceCreateEventOptions = {
      eventId: 'form-submit',
      severityLevel: isDryRun ? 'low' : 'high',
      request,
      meta: { actionType, target, name, dryRun: isDryRun, version, update },
    };
    // The permission and the rate are checked inside, so that refused attempts are audited too.
    const work = async () => {
      const limit = isDryRun ? previewLimit : limits[actionType];
      const entry = await admit(request, sent, limit);
      const write = actionType === 'apply' ? applyEntry : proposeEntry;
      return write(services, entry, isDryRun);
    };
    return audited(auditor, event, work, result =>
      Object.fromEntries(AUDITED_FIELDS.map(key => [key, result[key]])),
    );
  }

  async function previewEntry(request: Request, response: Response) {
    const sent = await readEntry(request, response);
    const entry = await admit(request, sent, previewLimit);
    return preview(services, entry, sent.isDryRun);
  }

  return createRouter()
    .post(
      ENTRY_PATHS.apply,
      answering((request, response) => submit('apply', request, response)),
    )
    .post(
      ENTRY_PATHS.propose,
      answering((request, response) => submit('propose', request, response)),
    )
    .post(ENTRY_PATHS.preview, answering(previewEntry));
}
