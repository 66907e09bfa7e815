import { summarize } from './summarize';

it.each([
  [[], undefined],
  [['Rollout a', 'Deployment b'], '2 workloads in 2 clusters'],
  [['Rollout a', 'Service a'], '1 workload and 1 Service in 1 cluster'],
  [['Service a', 'Service b'], '2 Services in 2 clusters'],
])('counts Services apart from workloads, in %j', (objects, summary) => {
  const placements = objects.map(object => {
    const [kind, cluster] = object.split(' ');
    return { kind, cluster };
  });
  expect(summarize(placements)).toBe(summary);
});
