import { repoPath } from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';

const PAGE = 'docs/start/installation.md';

/** The first code block of a language under a heading, before the next heading. */
function blockIn(heading: string, language: string): string {
  const sections = readFileSync(repoPath(PAGE), 'utf8').split(/^#+ /m);
  const section = sections.find(text => text.startsWith(`${heading}\n`));
  const block = section?.split(`\`\`\`${language}\n`)[1]?.split('```')[0];
  if (block) return block;
  throw new Error(`${PAGE} has no ${language} block under "${heading}"`);
}

/** What the page tells a user to run or paste. */
export const installationPage = () => ({
  alignRelease: blockIn('Installation', 'sh'),
  locate: {
    tarballs: blockIn('From tarballs', 'sh'),
    git: blockIn('From a Git URL', 'sh'),
  },
  addPackages: blockIn('Then, either way', 'sh'),
  backendLines: blockIn('Then, either way', 'ts'),
  grantAccess: blockIn('2. Give it read access to each cluster', 'sh'),
  clusterConfig: blockIn('3. Name the clusters', 'yaml'),
  annotate: blockIn('4. Annotate a workload', 'sh'),
  addCommand: blockIn('The command-line tool', 'sh'),
  addForms: blockIn('Forms', 'sh'),
  formsLines: blockIn('Forms', 'ts'),
  addServer: blockIn('The microfrontend server', 'sh'),
  serverLines: blockIn('The microfrontend server', 'ts'),
});
