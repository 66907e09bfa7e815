import type {
  ApplyAccepted,
  EntityFormsResponse,
  FormListResponse,
  FormPreviewResponse,
  FormSchemaResponse,
  FormValues,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  entityPath,
  field,
  hasLists,
  type Send,
  toParams,
} from '../api/requests';

export interface Submission {
  target: string;
  values: FormValues;
  /** For an edit: the version that it started from. */
  version?: string;
}

const PREVIEW_TIMEOUT_MS = 30_000;
const APPLY_TIMEOUT_MS = 120_000;

function post({ target, values }: Submission, signal: AbortSignal) {
  return {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ ...values, target }),
    signal,
  };
}

export class FormsClient {
  private readonly send: Send;

  constructor(send: Send) {
    this.send = send;
  }

  list(signal: AbortSignal) {
    return this.send('/v1/schema', { signal }, body =>
      hasLists<FormListResponse>(body, ['items', 'katalogs']),
    );
  }

  getSchema(target: string, signal: AbortSignal) {
    return this.send(`/v1/schema?${toParams({ target })}`, { signal }, body =>
      hasLists<FormSchemaResponse>(body, ['order', 'required']),
    );
  }

  getResources(entityRef: string, signal: AbortSignal) {
    return this.send(`${entityPath(entityRef)}/forms`, { signal }, body =>
      hasLists<EntityFormsResponse>(body, ['resources', 'problems']),
    );
  }

  preview(submission: Submission, dryRun: boolean, signal: AbortSignal) {
    const timeout = AbortSignal.timeout(PREVIEW_TIMEOUT_MS);
    return this.send(
      `/v1/preview?${toParams({ version: submission.version, dryRun })}`,
      post(submission, AbortSignal.any([signal, timeout])),
      body =>
        hasLists<FormPreviewResponse>(body, [
          'violations',
          'visible',
          'children',
        ]),
    );
  }

  apply(submission: Submission) {
    return this.send(
      `/v1/apply?${toParams({ version: submission.version })}`,
      post(submission, AbortSignal.timeout(APPLY_TIMEOUT_MS)),
      (body): body is ApplyAccepted => field(body, 'accepted') === true,
    );
  }
}
