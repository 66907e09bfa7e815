import type {
  AuditorService,
  AuditorServiceCreateEventOptions,
} from '@backstage/backend-plugin-api';
import { toError } from '@backstage/errors';
import type { JsonObject } from '@backstage/types';

/** Runs `work` inside an audit event, which records its success or its error. */
export async function audited<T>(
  auditor: AuditorService,
  options: AuditorServiceCreateEventOptions,
  work: () => Promise<T>,
  metaOf?: (result: T) => JsonObject,
  metaOfFailure?: () => JsonObject | undefined,
): Promise<T> {
  const event = await auditor.createEvent(options);
  try {
    const result = await work();
    await event.success(metaOf && { meta: metaOf(result) });
    return result;
  } catch (error) {
    const meta = metaOfFailure?.();
    await event.fail({ error: toError(error), ...(meta && { meta }) });
    throw error;
  }
}
