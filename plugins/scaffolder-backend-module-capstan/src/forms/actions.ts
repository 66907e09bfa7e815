import { resolveSafeChildPath } from '@backstage/backend-plugin-api';
import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import type { FormProposal } from '@capstan-gitops/backstage-plugin-capstan-common';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { z as Zod } from 'zod/v3';
import { postForm, type FormServices } from './postForm';
import { caveatsOf, summaryOf } from './summaryOf';

/** The input of both actions. */
const formInput = {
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

const caveatsOutput = (z: typeof Zod) =>
  z.string().describe('Warnings, and why delivery has stopped, as Markdown');

export function submitAction(services: FormServices) {
  return createTemplateAction({
    id: 'capstan:form:submit',
    description:
      'Validates a Capstan form, and writes its resource where the app-config says.',
    supportsDryRun: true,
    schema: {
      input: formInput,
      output: {
        name: z => z.string(),
        namespace: z => z.string(),
        summary: z => z.string().describe('What was done, in a sentence'),
        caveats: caveatsOutput,
        entityRef: z => z.string().optional(),
        ownerRef: z =>
          z
            .string()
            .optional()
            .describe('The owner, if the entity cannot be told yet'),
        commit: z => z.string().optional(),
        pullRequestUrl: z => z.string().optional(),
      },
    },
    async handler(context) {
      const result = await postForm(services, 'apply', context);

      const summary = summaryOf(result);

      context.logger.info(summary);
      context.output('name', result.name);
      context.output('namespace', result.namespace);
      context.output('summary', summary);
      context.output('caveats', caveatsOf(result));
      context.output('entityRef', result.entityRef);
      context.output('ownerRef', result.ownerRef);
      context.output('commit', result.commit);
      context.output('pullRequestUrl', result.pullRequestUrl);
    },
  });
}

const PASSED_ON = [
  'repoUrl',
  'branchName',
  'targetBranchName',
  'title',
  'description',
  'path',
] as const;

export function proposeAction(services: FormServices) {
  return createTemplateAction({
    id: 'capstan:form:propose',
    description:
      "Validates a Capstan form, and puts its resource's file into the workspace for a pull request.",
    supportsDryRun: true,
    schema: {
      input: formInput,
      output: {
        repoUrl: z => z.string(),
        branchName: z => z.string(),
        targetBranchName: z => z.string(),
        title: z => z.string(),
        description: z => z.string(),
        path: z => z.string(),
        caveats: caveatsOutput,
        changed: z =>
          z.boolean().describe('False if there is nothing to propose'),
      },
    },
    async handler(context) {
      const proposal = await postForm<FormProposal>(
        services,
        'proposals',
        context,
      );
      const file = resolveSafeChildPath(context.workspacePath, proposal.path);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, proposal.content);
      for (const key of PASSED_ON) context.output(key, proposal[key]);
      context.output('caveats', caveatsOf(proposal));
      context.output('changed', proposal.changed !== false);
      if (proposal.changed === false)
        context.logger.info(`${proposal.path} is like this already.`);
    },
  });
}
