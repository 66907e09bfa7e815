import { resolveSafeChildPath } from '@backstage/backend-plugin-api';
import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { caveatsOutput, formInput } from './formInput';
import type { FormsClient } from './FormsClient';
import { caveatsOf } from './summaryOf';

const PASSED_ON = [
  'repoUrl',
  'branchName',
  'targetBranchName',
  'title',
  'description',
  'path',
] as const;

export function proposeAction(client: FormsClient) {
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
      const proposal = await client.propose(context);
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
