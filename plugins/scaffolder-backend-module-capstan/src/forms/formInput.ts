import type { z as Zod } from 'zod/v3';

/** The input of both actions. */
export const formInput = {
  target: (z: typeof Zod) => z.string().describe("The form's target"),
  form: (z: typeof Zod) =>
    z.object({
      values: z
        .record(z.string(), z.unknown())
        .describe('What was entered, by field, with name'),
      version: z
        .string()
        .optional()
        .describe('For an edit, the version that it started from'),
      review: z
        .any()
        .optional()
        .describe('Lines for the Review step, which are ignored'),
    }),
};

export const caveatsOutput = (z: typeof Zod) =>
  z.string().describe('Warnings, and why delivery has stopped, as Markdown');
