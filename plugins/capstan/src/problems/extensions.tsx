import { EntityCardBlueprint } from '@backstage/plugin-catalog-react/alpha';
import { hasProblems } from './hasProblems';

export const problemsCard = EntityCardBlueprint.make({
  name: 'problems',
  params: {
    type: 'content',
    filter: hasProblems,
    loader: () => import('./ProblemsCard').then(m => <m.ProblemsCard />),
  },
});
