import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import { formInput } from './formInput';
import type { FormsClient } from './FormsClient';

export function submitAction(client: FormsClient) {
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
        entityRef: z => z.string().optional(),
        commit: z => z.string().optional(),
        pullRequestUrl: z => z.string().optional(),
      },
    },
    async handler(context) {
      const result = await client.apply(context);
      const { kind, name, path, commit, pullRequestUrl } = result;
      let outcome = 'was applied to the cluster';
      if (commit)
        outcome = `was committed to \`${path}\` in ${commit.slice(0, 7)}`;
      if (pullRequestUrl) outcome = 'awaits review';
      if (result.changed === false) outcome = 'was like this already';
      if (result.dryRun) outcome = 'is valid. Nothing was written';
      const summary = `${kind} \`${name}\` ${outcome}.`;

      context.logger.info(summary);
      context.output('name', name);
      context.output('namespace', result.namespace);
      context.output('summary', summary);
      context.output('entityRef', result.entityRef);
      context.output('commit', commit);
      context.output('pullRequestUrl', pullRequestUrl);
    },
  });
}
