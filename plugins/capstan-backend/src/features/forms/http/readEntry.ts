import { InputError, toError } from '@backstage/errors';
import {
  decodeText,
  isFields,
  stringAt,
  valueAt,
  type Fields,
} from '@capstan-gitops/core';
import { isTooDeep } from '@capstan-gitops/core/forms';
import { raw, type Request, type Response } from 'express';
import { promisify } from 'node:util';
import { z } from 'zod';
import { parseInput } from '../../../http/input';

const MAX_KIBIBYTES = 64;
const MAX_DEPTH = 16;

export class PayloadTooLargeError extends Error {
  override name = 'PayloadTooLargeError';
}

const flag = z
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

async function readBody(request: Request, response: Response): Promise<Fields> {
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
export async function readEntry(request: Request, response: Response) {
  const { dryRun, ...edit } = parseInput(entryQuery, request.query);
  const { target, ...input } = await readBody(request, response);
  if (typeof target !== 'string' || !target.trim() || target.length > 200)
    throw new InputError('target: expected the name of a form');
  // Undeclared keys are dropped, but dropping `dryRun` from the body would make a real write.
  const isDryRun = dryRun || valueAt(input, 'dryRun') === true;
  return { ...edit, isDryRun, input, target: target.trim() };
}
