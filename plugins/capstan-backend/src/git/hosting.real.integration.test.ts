import {
  describeWithPrograms,
  GITEA_PROGRAMS,
  startGitea,
} from '@capstan-gitops/devcluster';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { observeHost } from './__testUtils__/observeHost';

const RECORD = join(__dirname, '__testUtils__/gitea.record.json');

describeWithPrograms(GITEA_PROGRAMS, 'Gitea', () => {
  it('answers as was recorded', async () => {
    const gitea = await startGitea({ private: true, files: { 'a.txt': '' } });
    const api = <T>(method: string, path: string, body: object) =>
      gitea.api<T>(method, `repos/example/shop/${path}`, body);
    const seen = await observeHost({
      ...gitea,
      apiBaseUrl: `http://${gitea.host}/api/v1`,
      async open(head) {
        await api('POST', 'contents/b.txt', {
          content: 'Yg==',
          new_branch: head,
        });
        const made = await api<{ number: number; html_url: string }>(
          'POST',
          'pulls',
          {
            title: 'Add b',
            head,
            base: 'main',
          },
        );
        return {
          url: made.html_url,
          close: () =>
            api('PATCH', `pulls/${made.number}`, { state: 'closed' }),
        };
      },
      protectBranch: () =>
        api('POST', 'branch_protections', { rule_name: 'main' }),
    }).finally(() => gitea.stop());

    if (process.env.CAPSTAN_RECORD)
      writeFileSync(RECORD, `${JSON.stringify(seen, null, 2)}\n`);
    expect(seen).toEqual(JSON.parse(readFileSync(RECORD, 'utf8')));
  });
});
