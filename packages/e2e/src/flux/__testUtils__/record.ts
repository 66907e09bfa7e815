import { repoPath } from '@capstan-gitops/devcluster';
import {
  readSteps,
  type TakenStep,
  writeSteps,
} from '../../records/__testUtils__/storyRecord';

export {
  objectsAfter,
  objectsAt,
  type Sighting,
  type TakenStep,
} from '../../records/__testUtils__/storyRecord';

const PATH = repoPath('packages/e2e/src/flux/fluxStory.record.jsonl');

export const readRecord = () => readSteps(PATH);
export const writeRecord = (steps: TakenStep[]) => writeSteps(PATH, steps);
