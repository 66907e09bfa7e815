import { repoPath } from '@capstan-gitops/devcluster';
import { readFileSync, writeFileSync } from 'node:fs';

const PATH = repoPath('packages/e2e/src/argocd/syncStory.record.jsonl');

/** What the real Argo CD did at each step of the story, by the step's name. */
export const readRecord = () =>
  Object.fromEntries(
    readFileSync(PATH, 'utf8')
      .trim()
      .split('\n')
      .map(line => JSON.parse(line)),
  );

export const writeRecord = (record: object) =>
  writeFileSync(
    PATH,
    Object.entries(record)
      .map(entry => `${JSON.stringify(entry)}\n`)
      .join(''),
  );
