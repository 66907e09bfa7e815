import { startArgoCdStandIn, startGitServer } from '@capstan-gitops/devcluster';
import { readRecord } from './__testUtils__/record';
import { outline, STEPS, syncStory } from './__testUtils__/syncStory';

const take = syncStory(startGitServer, startArgoCdStandIn);

it('has the Argo CD stand-in do what the real one did', async () => {
  const record = readRecord();
  let files = {};
  for (const step of STEPS) {
    files = { ...files, ...step.files };
    if (step.realOnly) continue;
    await take(
      { name: step.name, files: Object.keys(files).length > 0 && files },
      outlined => expect(outlined).toEqual(outline(record[step.name])),
    );
    files = {};
  }
});
