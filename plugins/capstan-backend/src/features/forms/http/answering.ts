import { toError } from '@backstage/errors';
import type { ApplyRefused } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Request, Response } from 'express';
import { TooManyRequestsError } from '../../../http/RateLimit';
import { InvalidEntryError } from '../InvalidEntryError';

const STATUSES = new Map([
  ['InputError', 400],
  ['NotAllowedError', 403],
  ['ConflictError', 409],
  ['PayloadTooLargeError', 413],
  ['TooManyRequestsError', 429],
  ['ServiceUnavailableError', 503],
]);

/** Answers in a shape that both Orkestra's clients and Backstage's read. Throws what it does not know. */
function answerRefusal(response: Response, thrown: unknown): void {
  const { name, message } = toError(thrown);
  const refused: ApplyRefused = { accepted: false, message };
  if (thrown instanceof InvalidEntryError) {
    response.status(422).json({ ...refused, violations: thrown.violations });
    return;
  }
  const statusCode = STATUSES.get(name);
  if (!statusCode) throw thrown;
  if (thrown instanceof TooManyRequestsError)
    response.set('retry-after', `${thrown.retryAfterSeconds}`);
  response
    .status(statusCode)
    .json({ ...refused, error: { name, message }, response: { statusCode } });
}

/** A route that sends the work's result, or its refusal. */
export const answering =
  (work: (request: Request, response: Response) => Promise<unknown>) =>
  async (request: Request, response: Response) => {
    try {
      response.json(await work(request, response));
    } catch (error) {
      answerRefusal(response, error);
    }
  };
