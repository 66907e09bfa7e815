import { promisify } from 'node:util';
import type { AuditorServiceCreateEventOptions } from '@backstage/backend-plugin-api';
import { InputError, toError } from '@backstage/errors';
import {
  decodeText,
  isFields,
  stringAt,
  valueAt,
  type Fields,
} from '@capstan-gitops/core';
import { isTooDeep } from '@capstan-gitops/core/forms';
import { raw, type Request, type Response, type Router } from 'express';
import createRouter from 'express-promise-router';
import { z } from 'zod';
import { audited } from '../../../http/audited';
import { parseInput } from '../../../http/input';
import { RateLimit } from '../../../http/RateLimit';
import { callerOf, submittableForm } from '../access';
import type { FormContext } from '../delivery/DeliveryChecks';
import type { Entry } from '../drafts';
import { preview } from '../preview';
import { applyEntry, proposeEntry } from '../submit';
import { answering } from './answering';

const MAX_KIBIBYTES = 64;
const MAX_DEPTH = 16;

class PayloadTooLargeError extends Error {
  override name = 'PayloadTooLargeError';
}

export const flag = z
  .string({ error: 'expected one value' })
  .trim()
  .pipe(
    z.stringbool({
      truthy: ['true', '1', 'all', ''],
      falsy: ['false', '0'],
      error: 'expected true or false',
    }),
  )
  .default(false);

// Strict, or a misspelt dryRun would write.
const entryQuery = z.strictObject({
  dryRun: flag,
  update: flag,
  version: z
    .string({ error: 'expected one value' })
    .trim()
    .min(1)
    .max(400)
    .optional(),
});

/** Reads the body whatever its content type, since `curl -d` sends JSON as a form. */
const readBytes = promisify(
  raw({ type: () => true, limit: MAX_KIBIBYTES * 1024 }),
);

export async function readBody(
  request: Request,
  response: Response,
): Promise<Fields> {
  let body: unknown;
  try {
    await readBytes(request, response);
    // A host may have parsed it already.
    body = Buffer.isBuffer(request.body)
      ? JSON.parse(decodeText(request.body))
      : request.body;
  } catch (error) {
    if (stringAt(error, 'type') === 'entity.too.large')
      throw new PayloadTooLargeError(
        `The body is larger than ${MAX_KIBIBYTES} KiB.`,
      );
    throw new InputError(`The body is not JSON: ${toError(error).message}`);
  }
  if (!isFields(body)) throw new InputError('The body must be a JSON object.');
  if (isTooDeep(body, MAX_DEPTH))
    throw new InputError(
      `The body is nested more than ${MAX_DEPTH} levels deep.`,
    );
  return body;
}

/** The query and the flat body that apply, preview and proposals share. */
async function readEntry(request: Request, response: Response) {
  const { dryRun, ...edit } = parseInput(entryQuery, request.query);
  const { target, ...input } = await readBody(request, response);
  if (typeof target !== 'string' || !target.trim() || target.length > 200)
    throw new InputError('target: expected the name of a form');
  // Undeclared keys are dropped, but dropping `dryRun` from the body would make a real write.
  const isDryRun = dryRun || valueAt(input, 'dryRun') === true;
  return { ...edit, isDryRun, input, target: target.trim() };
}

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
  const submissionLimit = new RateLimit(submissionsPerMinute, 'submissions');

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

  const submit = (actionType: 'apply' | 'propose') =>
    answering(async (request, response) => {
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
        const limit = isDryRun ? previewLimit : submissionLimit;
        const entry = await admit(request, sent, limit);
        const write = actionType === 'apply' ? applyEntry : proposeEntry;
        return write(services, entry, isDryRun);
      };
      return audited(auditor, event, work, result =>
        Object.fromEntries(AUDITED_FIELDS.map(key => [key, result[key]])),
      );
    });

  async function previewEntry(request: Request, response: Response) {
    const sent = await readEntry(request, response);
    const entry = await admit(request, sent, previewLimit);
    return preview(services, entry, sent.isDryRun);
  }

  return createRouter()
    .post(ENTRY_PATHS.apply, submit('apply'))
    .post(ENTRY_PATHS.propose, submit('propose'))
    .post(ENTRY_PATHS.preview, answering(previewEntry));
}
