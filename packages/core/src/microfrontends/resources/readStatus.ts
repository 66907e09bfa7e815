import { z } from 'zod';

const MAX_CONDITIONS = 32;

// Any controller may have written the status, so a field of the wrong type reads as absent.
const text = z.string().catch('');
const optionalText = z.string().min(1).optional().catch(undefined);
const optionalNumber = z.number().optional().catch(undefined);
const flag = z.boolean().catch(false);
const optionalObject = <T extends z.ZodRawShape>(shape: T) =>
  z.object(shape).optional().catch(undefined);

const condition = z.object({
  type: text,
  status: z.enum(['True', 'False', 'Unknown']).catch('Unknown'),
  reason: text,
  message: text,
  lastTransitionTime: optionalText,
  observedGeneration: optionalNumber,
});

const status = z.object({
  phase: optionalText,
  observedGeneration: optionalNumber,
  conditions: z
    .array(condition.catch(() => condition.parse({})))
    .catch([])
    .transform(all => all.slice(0, MAX_CONDITIONS)),
  resolvedServiceURL: optionalText,
  rejectionReason: optionalText,
  frontendClassRef: optionalObject({
    name: text,
    namespace: optionalText,
    accepted: flag,
  }),
  microFrontendRef: optionalObject({
    name: text,
    namespace: text,
    found: flag,
  }),
  acceptedMicroFrontends: optionalNumber,
  rejectedMicroFrontends: optionalNumber,
});

export type ReportedCondition = z.output<typeof condition>;

/** The status fields of all three kinds. */
export type ReportedStatus = z.output<typeof status>;

export const readStatus = (raw: unknown) => status.safeParse(raw).data;
