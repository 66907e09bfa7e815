import { repoPath } from '@capstan-gitops/devcluster';
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { installationPage } from './installationPage';

const published = globSync(repoPath('{packages,plugins}/*/package.json'))
  .map(path => JSON.parse(readFileSync(path, 'utf8')))
  .filter(manifest => !manifest.private);

it.each(['tarballs', 'git'])('locates every published package from %s', way => {
  const loop = installationPage().locate[way].replace(
    /^.*scripts\/pack.*$/m,
    '',
  );
  const settings = execFileSync('bash', [
    '-c',
    `npm() { echo "$3"; }\n${loop}`,
  ]);
  const names = `${settings}`.match(/(?<=^resolutions\.)[^=]+/gm);
  expect(names.sort()).toEqual(published.map(it => it.name).sort());
});
