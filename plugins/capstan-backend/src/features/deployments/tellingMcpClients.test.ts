import { registerActions } from './registerActions';

it('get-deployments names the details that it could not read', async () => {
  const registry = { register: jest.fn() };
  const source = { cluster: 'prod', since: 'noon', reason: 'no role' };
  const answer = {
    placements: [],
    sources: [{ ...source, kind: 'Rollout', state: 'live' }],
    detailSources: [{ ...source, kind: 'AnalysisRun', state: 'forbidden' }],
  };
  registerActions(registry, { read: async () => answer }, {});
  const [[{ action }]] = registry.register.mock.calls;

  const { output } = await action({ input: { entityRef: 'cart' } });
  expect(output.unread).toEqual([
    'AnalysisRun in prod is forbidden since noon: no role',
  ]);
});
