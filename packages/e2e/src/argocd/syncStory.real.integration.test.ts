import {
  ARGOCD_PROGRAMS,
  describeWithPrograms,
  GITEA_PROGRAMS,
  startArgoCd,
  startGitea,
} from '@capstan-gitops/devcluster';
import { readRecord, writeRecord } from './__testUtils__/record';
import { outline, STEPS, syncStory } from './__testUtils__/syncStory';

describeWithPrograms(
  [...ARGOCD_PROGRAMS, ...GITEA_PROGRAMS],
  'Argo CD, on a private repository of Gitea',
  () => {
    const take = syncStory(
      options => startGitea({ ...options, private: true }),
      startArgoCd,
    );

    it('does what is on record', async () => {
      const seen = {};
      for (const step of STEPS)
        seen[step.name] = await take(step, outlined =>
          expect(outlined).toMatchObject(step.until),
        );
      if (process.env.CAPSTAN_RECORD) writeRecord(seen);
      const record = readRecord();
      for (const { name } of STEPS)
        expect([name, outline(seen[name])]).toEqual([
          name,
          outline(record[name]),
        ]);
    }, 600_000);
  },
);
