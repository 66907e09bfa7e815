import { repoPath } from '@capstan-gitops/devcluster';
import { readSteps } from '../../records/__testUtils__/storyRecord';
import { crossplaneSteps } from './crossplaneSteps';
import { KRO_STEPS } from './kroSteps';

export const STORIES = {
  crossplane1: crossplaneSteps(1),
  crossplane2: crossplaneSteps(2),
  kro: KRO_STEPS,
};

export type Story = keyof typeof STORIES;

export const recordPath = (story: Story) =>
  repoPath('packages/e2e/src/compositions', `${story}.record.jsonl`);

export const recordOf = (story: Story) => readSteps(recordPath(story));
