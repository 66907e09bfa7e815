import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import { caveatsOutput, formInput } from './formInput';
import type { FormsClient } from './FormsClient';
import { caveatsOf, summaryOf } from './summaryOf';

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
        caveats: caveatsOutput,
        entityRef: z => z.string().optional(),
        commit: z => z.string().optional(),
        pullRequestUrl: z => z.string().optional(),
      },
    },
    async handler(context) {
      const result = await client.apply(context);
      const { name, commit, pullRequestUrl } = result;
      const summary = summaryOf(result);

      context.logger.info(summary);
      context.output('name', name);
      context.output('namespace', result.namespace);
      context.output('summary', summary);
      context.output('caveats', caveatsOf(result));
      context.output('entityRef', result.entityRef);
      context.output('commit', commit);
      context.output('pullRequestUrl', pullRequestUrl);
    },
  });
}
