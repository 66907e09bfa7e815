import type { Request, Response, Router } from 'express';
import createRouter from 'express-promise-router';
import { RateLimit, TooManyRequestsError } from './RateLimit';

/** Refuses a caller's requests past a rate, before any route has worked on them. */
export function limitRequests(
  callerOf: (request: Request) => Promise<string>,
  perMinute: number,
): Router {
  const limit = new RateLimit(perMinute, 'requests');
  const refuse = (response: Response, error: TooManyRequestsError) => {
    const { name, message, retryAfterSeconds } = error;
    response
      .status(429)
      .set('retry-after', `${retryAfterSeconds}`)
      .json({ error: { name, message }, response: { statusCode: 429 } });
  };
  return createRouter().use(async (request, response, next) => {
    try {
      limit.take(await callerOf(request));
    } catch (error) {
      if (!(error instanceof TooManyRequestsError)) throw error;
      return refuse(response, error);
    }
    return next();
  });
}
