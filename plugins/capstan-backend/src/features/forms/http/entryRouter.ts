import type { AuditorService } from '@backstage/backend-plugin-api';
import { toError } from '@backstage/errors';
import type { ApplyAccepted } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { CapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';
import { stringAt } from '@capstan-gitops/core';
import type { Request, Response, Router } from 'express';
import createRouter from 'express-promise-router';
import type { Access } from '../../../http/Access';
import type { Entry } from '../Drafts';
import type { Forms } from '../Forms';
import type { Previews } from '../Previews';
import type { Rights } from '../Rights';
import type { Submissions } from '../Submissions';
import { answerRefusal } from './answerRefusal';
import { RateLimit } from '../../../http/RateLimit';
import { readEntry } from './readEntry';

export const ENTRY_PATHS = {
  apply: '/v1/apply',
  preview: '/v1/preview',
  propose: '/v1/proposals',
};

const PREVIEWS_PER_MINUTE = 600;

interface EntryRouterParts {
  access: Access;
  auditor: AuditorService;
  config: CapstanConfig;
  forms: Forms;
  previews: Previews;
  rights: Rights;
  submissions: Submissions;
}

/** The routes that take a filled-in form. */
export function entryRouter(parts: EntryRouterParts): Router {
  const { access, auditor, config, forms, previews, rights, submissions } =
    parts;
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
    const caller = await rights.callerOf(await access.credentialsOf(request));
    limit.take(caller.ref);
    const form = await forms.named(sent.target);
    await rights.requireSubmit(caller, form.target);
    return { ...sent, caller, form };
  }

  async function submit(
    actionType: keyof typeof limits,
    request: Request,
    response: Response,
  ): Promise<ApplyAccepted> {
    const sent = await readEntry(request, response);
    const { isDryRun, target, version, update } = sent;
    // The event comes first, so that refused attempts are on record too.
    const event = await auditor.createEvent({
      eventId: 'form-submit',
      severityLevel: isDryRun ? 'low' : 'high',
      request,
      meta: {
        actionType,
        target,
        name: stringAt(sent.input, 'name')?.slice(0, 253),
        dryRun: isDryRun,
        version,
        update,
      },
    });
    try {
      const entry = await admit(
        request,
        sent,
        isDryRun ? previewLimit : limits[actionType],
      );
      const result = await (actionType === 'apply'
        ? submissions.apply(entry, isDryRun)
        : submissions.propose(entry, isDryRun));
      const {
        name,
        namespace,
        kind,
        delivery,
        changed,
        path,
        commit,
        pullRequestUrl,
      } = result;
      await event.success({
        meta: {
          name,
          namespace,
          kind,
          delivery,
          changed,
          path,
          commit,
          pullRequestUrl,
        },
      });
      return result;
    } catch (error) {
      await event.fail({ error: toError(error) });
      throw error;
    }
  }

  const answering =
    (work: (request: Request, response: Response) => Promise<unknown>) =>
    async (request: Request, response: Response) => {
      try {
        response.json(await work(request, response));
      } catch (error) {
        answerRefusal(response, error);
      }
    };

  return createRouter()
    .post(
      ENTRY_PATHS.apply,
      answering((request, response) => submit('apply', request, response)),
    )
    .post(
      ENTRY_PATHS.propose,
      answering((request, response) => submit('propose', request, response)),
    )
    .post(
      ENTRY_PATHS.preview,
      answering(async (request, response) => {
        const sent = await readEntry(request, response);
        return previews.of(
          await admit(request, sent, previewLimit),
          sent.isDryRun,
        );
      }),
    );
}
